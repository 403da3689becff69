"""Non-rigid matching of a shape to points."""
