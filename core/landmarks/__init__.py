"""Learning to place landmarks, by a shape model and local appearance."""
