"""Charts, maxima, integrals and series. Nothing here knows any statistics."""
