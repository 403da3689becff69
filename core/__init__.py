"""Shapewright's computation. Nothing here imports Streamlit."""
