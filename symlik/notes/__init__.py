"""A folder of problems and of the author's own sections, built into one document. See `building.build`."""
