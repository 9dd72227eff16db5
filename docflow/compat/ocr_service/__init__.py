"""The protocol of mauro1855/ocr-service: a multipart request, and a multipart callback."""
