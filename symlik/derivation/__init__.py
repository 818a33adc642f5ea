"""The frozen records of a derivation, and their value on data."""
