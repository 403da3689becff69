"""A few photos, small, to tell a data set by."""

from collections.abc import Sequence

import streamlit as st

from core.data.dataset import Photo
from core.data.images import load_photo
from core.figures.drawing import jpeg_uri

from . import state


def strip(photos: Sequence[Photo], columns: int) -> None:
    style = "width: 100%; aspect-ratio: 4/3; object-fit: cover; border-radius: 0.4rem"
    pictures = "".join(f'<img alt="" style="{style}" src="{_small(photo)}">' for photo in photos)
    st.html(f'<div style="display: grid; grid-template-columns: repeat({columns}, 1fr); gap: 6px">{pictures}</div>')


def _small(photo: Photo) -> str:
    return state.memory().fetch(f"thumbnail {photo.content_digest}", str, lambda: jpeg_uri(load_photo(photo, 240)))
