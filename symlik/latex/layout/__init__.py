"""LaTeX formulas as data: the commands that we know, and a formula's tree, width, line breaks and plain text."""
