"""Annotations written for other tools, one file a format. `formats.export` puts the files together."""
