"""Geometry, words and text patterns that tables, forms and layout all use."""
