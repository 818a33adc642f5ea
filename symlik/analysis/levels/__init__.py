"""The least and the greatest value of a target, over the region where a function of several variables is high."""
