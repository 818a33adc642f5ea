"""A printer for each language. To add one, subclass `base.Printer` and list it in `export.LANGUAGES`."""
