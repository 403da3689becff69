"""Landmarks and outlines, one file a format."""
