"""The product's own error."""


class ShapewrightError(Exception):
    """A fault that the user can mend. The message is one line: the cause, and what to do."""
