"""Textbook forms of expressions and conditions."""
