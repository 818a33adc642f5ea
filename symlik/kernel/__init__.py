"""What is trusted. It alone turns a claim into a theorem, and it imports nothing else of symlik's."""
