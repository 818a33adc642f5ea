"""Deciding between two hypotheses: the likelihood ratio, the region where it passes a threshold, and the errors."""

from symlik.decision.solving import solve

__all__ = ["solve"]
