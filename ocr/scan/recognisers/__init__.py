"""The networks that turn the image of one line into text."""
