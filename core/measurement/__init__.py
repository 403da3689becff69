"""From photos, outlines or landmarks to a table of objects and a comparison of groups."""
