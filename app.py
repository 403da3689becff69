"""Shapewright's web app: `streamlit run app.py`."""

from pages.ui import navigation

navigation.run()
