"""Values, and the tables that people keep them in."""
