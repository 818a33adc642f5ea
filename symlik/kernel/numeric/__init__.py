"""Values as exact fractions, or as balls that are certain to hold them."""
