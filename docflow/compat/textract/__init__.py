"""Amazon Textract's protocol: six operations, as its SDKs call them."""
