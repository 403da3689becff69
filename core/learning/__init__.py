"""A shape learnt from boxed photos."""
