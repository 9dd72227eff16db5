"""PDF files to pages, through PDFium."""
