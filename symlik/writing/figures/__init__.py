"""Figures: frozen descriptions, which are sampled and drawn only on request."""
