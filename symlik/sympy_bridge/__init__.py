"""Formulas from and to SymPy, which is trusted with no step."""
