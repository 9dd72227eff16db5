"""Amazon Textract's protocol."""
