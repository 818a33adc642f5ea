"""LaTeX and Markdown documents, read into prose and clauses whose signs know their place in the source."""
