"""The pieces of the Tour page."""
