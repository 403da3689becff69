"""Finding and outlining objects in a photo."""
