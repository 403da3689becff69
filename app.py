"""Shapewright's web app: `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from pages.ui import chart_library, navigation, startup, watch
from pages.ui.gate import Gate


def draw() -> None:
    page = navigation.admit()
    watch.start("" if page.title in ("Home", "Projects") else chart_library.address())
    startup.before_page()
    st.session_state.through_app = True
    page.run()


app = st.App(draw, lifespan=startup.lifespan, routes=[chart_library.ROUTE], middleware=[Middleware(Gate)])

if __name__ == "__main__":  # Streamlit's AppTest runs this file as a script.
    draw()
