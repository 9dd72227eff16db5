"""Generate lines of damaged text, and train the convolutional recogniser on them."""
