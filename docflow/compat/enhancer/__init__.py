"""Textract Enhancer's protocol."""
