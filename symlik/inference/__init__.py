"""The engines, each with the record of its answer."""
