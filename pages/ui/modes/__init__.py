"""The pieces of the Modes page."""
