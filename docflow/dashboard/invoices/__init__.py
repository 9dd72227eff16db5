"""The list of invoices, and the screen on which one is reviewed."""
