"""The pieces of the Detect page."""
