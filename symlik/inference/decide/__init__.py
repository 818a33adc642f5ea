"""Deciding between two hypotheses: the likelihood ratio, the region where it passes a threshold, and the errors."""
