"""Boxes and polygons, one module a format. Each reads into `records` and, where it can, writes."""
