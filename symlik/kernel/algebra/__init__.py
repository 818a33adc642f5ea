"""Identities that need no facts: substitution, derivatives and rational functions."""
