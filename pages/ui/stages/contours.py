"""The stages that look at one window at a time."""

from dataclasses import replace

import numpy as np
import streamlit as st

from core.base.errors import ShapewrightError
from core.base.text import markdown_text
from core.data.counts import counted
from core.figures import contours as figures

from .. import gallery, link
from .layout import choose_window, pair, window_strip
from .view import StageView, choose_number

NO_PAIRS = "No two segments meet here. Lower the weakest edge under Edges, or the shortest segment under Segments."


def windows(view: StageView) -> None:
    window, examples = choose_window(view), view.stages.examples()
    name = view.stages.window_photos(view.group)[window].file_name

    def mirrored(number: int) -> str:
        return "mirrored" * bool(view.evidence.pose(number).flips)

    pair(
        (f"**A box** in {markdown_text(name[-40:])}", view.sketch("windows", figures.source_sketch, window)),
        (f"**Its window** {mirrored(window)}", view.sketch("windows", figures.window_sketch, window)),
    )
    window_strip(view, window, "windows", figures.window_sketch, note=mirrored)
    st.caption(
        f"{counted(len(examples), 'box')} in {counted(examples.group_count, 'group')}, "
        f"{examples.poses.flips.sum()} of them mirrored. "
        f"This group's windows are {view.evidence.frame.aspect:.2f} times as wide as tall."
    )
    for note in view.stages.training.notes:
        st.caption(markdown_text(note))
    if examples.group_count > 1:
        st.markdown("**The groups.** Click one to follow it through the stages.")
        others = [replace(view, group=group) for group in view.stages.groups]
        tiles = [
            gallery.Tile(other.small("windows", figures.mean_window_sketch), f"Group {other.group + 1}, averaged")
            for other in others
        ]
        gallery.tiles(
            tiles,
            "groups",
            selected=view.group,
            width=9,
            on_click=lambda group: link.put("stages.group", group + 1, 1),
        )


def regions(view: StageView) -> None:
    window = choose_window(view)
    if not view.stages.settings.regions.enabled:
        st.info("Regions are off, so everything in a box counts and the shape is made of edge fragments alone.")
    given = view.stages.windows(view.group).outlines[window]
    title = "**The region** that the labels give" if given else "**The region** taken for the object"
    pair(
        (title, view.sketch("regions", figures.region_sketch, window)),
        ("**The prior:** yellow is nearly always object", view.sketch("regions", figures.prior_sketch)),
    )
    window_strip(view, window, "regions", figures.region_sketch)


def edges(view: StageView) -> None:
    window = choose_window(view)
    count = int(np.count_nonzero(view.stages.edges(view.group)[window].strength))
    pair(
        ("**The window**", view.sketch("windows", figures.window_sketch, window)),
        (
            f"**{counted(count, 'edge pixel')}**, brighter if stronger",
            view.sketch("edges", figures.edge_sketch, window),
        ),
    )
    window_strip(view, window, "edges", figures.edge_sketch)


def segments(view: StageView) -> None:
    window = choose_window(view)
    found = view.stages.segments(view.group)[window]
    title = f"**{counted(len(found.spans), 'segment')}** with {counted(len(found.links), 'link')}"
    pair(
        ("**The edges**", view.sketch("edges", figures.edge_sketch, window)),
        (title, view.sketch("segments", figures.segment_sketch, window)),
    )
    window_strip(view, window, "segments", figures.segment_sketch)


def pairs(view: StageView) -> None:
    window = choose_window(view)
    pas, ranked = view.stages.pas(view.group)[window], figures.ranked_pairs(view.evidence, window)
    if not len(ranked):
        raise ShapewrightError(NO_PAIRS)
    rank = choose_number("Pair", "stages.pair", len(ranked), "Which pair to describe. Long, strong ones come first.")
    row = int(ranked[rank])
    pair(
        (
            f"**Some of {counted(len(ranked), 'pair')}**, a colour each",
            view.sketch("pas", figures.pairs_sketch, window),
        ),
        (
            f"**Pair {rank + 1}** and the step between its midpoints",
            view.sketch("pas", figures.pair_sketch, window, row),
        ),
    )
    x, y, first, second, one, other = pas.descriptors[row]
    st.markdown(
        f"Its descriptor is the step's direction **({x:z.2f}, {y:z.2f})**, the angles **{np.degrees(first):.0f}°** and "
        f"**{np.degrees(second):.0f}°**, and the lengths **{one:.2f}** and **{other:.2f}** in steps. None of these "
        "changes if the pair is moved or enlarged."
    )
    window_strip(view, window, "pas", figures.pairs_sketch)
