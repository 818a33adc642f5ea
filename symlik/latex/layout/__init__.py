"""LaTeX formulas as data: a formula's tree, width, line breaks and plain text."""
