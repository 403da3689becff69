"""Classifying whole photos and videos by E2LSH-MKL."""
