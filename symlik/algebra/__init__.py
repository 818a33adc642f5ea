"""Real algebra and analysis with proofs. Nothing here knows any statistics."""
