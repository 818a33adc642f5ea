"""What a caller gets back: a record of the derivation, with its formulas, values and write-ups."""
