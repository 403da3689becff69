"""Detections scored against the truth."""
