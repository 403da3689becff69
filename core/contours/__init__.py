"""Edges, contour segments and pairs of adjacent segments (PAS)."""
