"""Image files to pages, through Pillow."""
