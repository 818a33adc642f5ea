"""Maximum-likelihood and MAP estimation."""

from symlik.estimation.solving import solve

__all__ = ["solve"]
