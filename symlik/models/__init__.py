"""Families of distributions, `~` statements and the problems built from them."""
