"""The pieces of the Stages page."""
