"""The queue for NLP texts. Each text is one row, from its submission to its result."""
