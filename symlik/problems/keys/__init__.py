"""The keys of a problem, for each kind of problem."""
