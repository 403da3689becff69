"""Tests and classifiers for groups of measurements. Pure mathematics: nothing here knows of photos or files."""
