"""Maximum-likelihood and MAP estimation."""
