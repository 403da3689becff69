"""E2LSH groups: the map, the buckets behind it, a flat toy, and k-means beside it."""

import streamlit as st

from pages.ui import controls, page
from pages.ui.clusters import chances, toy, views
from pages.ui.kernels import source

VIEWS = {
    "groups": "Groups",
    "hashes": "Hashes and buckets",
    "chances": "Collision curves",
    "toy": "Flat toy",
    "k-means": "Beside k-means",
}

page.start("Clusters")

view = controls.choice(
    "View", "clusters.view", list(VIEWS), format=VIEWS.__getitem__, buttons=True,
    help="The groups, the hashes that made them, their theory, hashes in two dimensions, and the usual alternative.",
)  # fmt: skip

if view == "toy":
    toy.draw()
elif view == "chances":
    chances.draw()
else:
    with st.sidebar:
        chosen = source.choose()
        hash_controls = st.container()
        source.descriptor_controls()
    with page.advice(stop=True):
        study = source.study(chosen)
        # The sliders start from the values that the data suggest, so that moving one leaves the others be.
        defaults = study.suggested(searching=view == "hashes")
        with hash_controls:
            settings = controls.settings_panel(defaults, "hashing")
    with page.advice():
        {"groups": views.groups, "hashes": views.hashes, "k-means": views.beside_kmeans}[view](study, settings)
    source.footnote(chosen, study)

page.finish()
