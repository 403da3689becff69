"""Objects at any angle, touching or crossing: shapes fitted to pixel evidence, and the set that explains a photo."""
