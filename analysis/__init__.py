"""Structure from words: tables, form fields and layout, with their file formats."""
