"""From what people write to problems."""
