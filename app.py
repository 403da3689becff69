"""Shapewright's web app: `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from pages.ui import navigation, startup
from pages.ui.gate import Gate
from pages.ui.live import watch


def draw() -> None:
    page = navigation.admit()
    watch.start()
    startup.before_page()
    st.session_state.through_app = True
    page.run()


app = st.App(draw, lifespan=startup.lifespan, middleware=[Middleware(Gate)])

if __name__ == "__main__":  # Streamlit's AppTest runs this file as a script.
    draw()
