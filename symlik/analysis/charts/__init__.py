"""Where a function of one variable is positive, rises, or takes a value."""
