"""Formulas and `~` statements. They are parsed, never executed."""
