"""Write analysed pages to result files. Each output has a module of its name."""
