"""The prose of a write-up, for each kind of result."""
