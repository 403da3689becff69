"""Photos, annotations and detections."""
