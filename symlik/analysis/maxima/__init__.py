"""The global maximum of a function of one real or integer variable, with its ties and its unattained suprema."""
