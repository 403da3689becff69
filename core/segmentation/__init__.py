"""Which pixels of a window are the object."""
