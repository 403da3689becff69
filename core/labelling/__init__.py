"""Help while labelling: suggested boxes, and boxes that look wrong."""
