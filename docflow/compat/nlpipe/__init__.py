"""NLPipe's protocol."""
