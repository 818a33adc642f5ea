"""Signs, equations and limits under facts, with case splits where the facts leave them open."""
