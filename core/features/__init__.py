"""Images turned into vectors."""
