"""The views of a set of photos."""

import numpy as np
import streamlit as st

from core.base.arrays import Array
from core.classification.study import THUMBNAIL_SIDE, Study
from core.data.counts import counted
from core.figures import clusters as figures
from core.figures.drawing import jpeg_uri
from core.grouping.advice import bucket_advice, group_advice
from core.grouping.groups import GroupSettings
from core.grouping.neighbours import search_quality

from .. import charts, controls, gallery, page
from ..kernels import source


def groups(study: Study, settings: GroupSettings) -> None:
    found, placed = study.groups(settings), study.placed()
    _advise(group_advice(found, study.index(settings), settings))
    left, right = st.columns([3, 2], gap="medium")
    newcomers = None
    with st.container(), page.advice():
        if new := source.new_photos(study, "Add photos and see them join", "joining"):
            newcomers = placed.space(new[1])
            captions = [figures.group_name(group) for group in found.assign(newcomers)]
            source.tiles([jpeg_uri(item.pixels(THUMBNAIL_SIDE)) for item in new[0].items], captions)
            st.caption("Each joined through the buckets that it fell in. No earlier photo moved.")
    with right, st.container(horizontal=True):
        by = controls.choice(
            "Colour by", "clusters.colour", ["group", "class"], format=str.capitalize, help="What a dot's colour shows."
        )
        group = 0 if found.count == 1 else controls.choice(
            "Show group", "clusters.group", range(1, found.count + 1), buttons=found.count <= 6,
            help="Whose photos are shown below. Or click a dot to see its nearest neighbours.",
        ) - 1  # fmt: skip
    names = [figures.group_name(number) for number in range(found.count)] if by == "group" else study.labels.tolist()
    hovers = [f"{item.label}: {item.name}" for item in study.examples.items]
    series = found.labels if by == "group" else study.classes
    with left:
        figure = figures.map_figure(placed.points, series, names, hovers, study.thumbnail, newcomers)
        picked = gallery.fitted(figure, f"map-{group + 1}", tallest=62, picking=True)
    with right:
        if picked:
            _neighbours(study, settings, picked.number)
        else:
            members = np.flatnonzero(found.labels == group)
            st.markdown(f"**{figures.group_name(group)}** of {found.count}: {counted(len(members), 'photo')}")
            source.gallery(study, members.tolist(), most=12)


def hashes(study: Study, settings: GroupSettings) -> None:
    found, index = study.groups(settings), study.index(settings)
    _advise(bucket_advice(index))
    quality, tables = search_quality(index), found.buckets.family.tables
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown("**Near photos meet more often**")
        charts.show(figures.collision_figure(index, quality, found.median_distance), "collisions")
        st.caption("Lines are the closed form. Dots are measured on these photos.")
    with right:
        st.markdown(f"**The tables find {quality.recall[-1]:.0%} of the exact neighbours**")
        charts.show(figures.recall_figure(quality), "recall")
        st.caption(f"Recall of each photo's {quality.neighbours} nearest, and the share of photos that it costs.")
    left, right = st.columns(2, gap="medium")
    with right, st.container(horizontal=True):
        table = controls.choice(
            "Table", "clusters.table", range(1, tables + 1), buttons=False, help="Each has its own hashes."
        )
        buckets: list[Array] = index.table(table - 1)
        bucket = controls.choice(
            "Bucket", "clusters.bucket", range(1, len(buckets) + 1), buttons=False, help="Numbered from the fullest."
        )
    with right:
        source.gallery(study, buckets[bucket - 1].tolist(), most=8)
    with left:
        st.markdown(f"**Table {table} has {counted(len(buckets), 'bucket')}**")
        as_mapped = study.groups(controls.current(study.suggested(searching=False), "hashing"))
        charts.show(figures.bucket_sizes_figure(buckets, as_mapped.labels), "buckets")


def beside_kmeans(study: Study, settings: GroupSettings) -> None:
    scores = study.grouping_scores(settings)
    st.markdown(f"**Both asked for {counted(round(scores[1].groups), 'group')}, over five seeds**")
    charts.show(figures.groupings_figure(scores), "groupings", least=480)
    st.markdown(
        "**Balance** is 1 when the groups are of one size. **Purity** is the share of photos that are of their group's "
        "commonest class, so it is low wherever the kinds cut across the classes. **Stability** is 1 when every seed "
        "gives the same groups. E2LSH has a fixed cost, and overtakes k-means in time only on large sets."
    )


def _neighbours(study: Study, settings: GroupSettings, row: int) -> None:
    index = study.index(settings)
    near = [item for item in index.query(index.points[[row]], 12)[1][0].tolist() if item not in (row, -1)]
    st.markdown("**This photo**, then its nearest neighbours from the hash tables")
    source.gallery(study, [row, *near[:11]])


def _advise(advice: str) -> None:
    if advice:
        st.info(advice, icon=":material/lightbulb:")
