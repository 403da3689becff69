"""Boxes, polylines, Procrustes alignment and thin-plate splines."""
