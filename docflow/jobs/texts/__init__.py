"""A text's way through the queue. It is one row, from submission to result."""
