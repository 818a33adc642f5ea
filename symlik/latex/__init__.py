"""LaTeX, as people write it and as symlik lays it out."""
