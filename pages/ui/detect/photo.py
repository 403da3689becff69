"""One photo with its detections, over a gallery of the rest."""

from collections.abc import Sequence

import streamlit as st

from core.base.digest import digest
from core.base.text import markdown_text
from core.data.counts import counted
from core.data.dataset import Photo
from core.data.detections import Detections
from core.data.images import BadPhoto
from core.detection.context import open_image
from core.detection.detector import Detector
from core.detection.outlining import OutlineSettings
from core.figures import detections as figures
from core.figures.live import Node
from core.figures.live_detections import photo_figure, tile_picture
from core.figures.sketch import Sketch, svg_uri

from .. import charts, controls, gallery, link, page, state
from ..live import dials
from ..live.words import say
from ..stages.view import StageView
from . import taking
from .search import THRESHOLD, USUAL, Search, backdrop, passing
from .sources import PHOTO

LAYERS = {
    "outline": ("Fitted outline", True, "Pink: the shape bent to fit the photo."),
    "points": ("Matching points", False, "A point has the same colour on every object of its class and group."),
    "guess": ("First guess", False, "Yellow: the known shape from which the fit started."),
    "box": ("Box", False, "The box that was proposed and verified."),
    "truth": ("Truth", False, "Green: the outline or box that the labels give."),
}
_CONSTRAINTS = {"none": "None", "pca": "PCA", "kpca": "KPCA"}
_MOST_TILES = 24
_MOST_VOTED = 4


def draw(search: Search, photos: Sequence[Photo], label: str) -> None:
    number = _number(photos)
    photo = photos[number]
    left, right = st.columns([7, 3], gap="medium")
    if not search.file_name:  # A model file keeps the settings that it was trained with.
        with right:
            controls.choice(
                "Shape constraint", "outline.constraint", list(_CONSTRAINTS), default=OutlineSettings().constraint,
                format=_CONSTRAINTS.__getitem__, buttons=True,
                help="The shape model that keeps each outline plausible. It also applies to the scores and downloads.",
            )  # fmt: skip
    with right, st.container(gap="xxsmall"):
        switches = {key: dials.toggle(name, f"show.{key}", on, help=help) for key, (name, on, help) in LAYERS.items()}
        voting = controls.toggle(
            "Part votes", "show.votes", help="Where the photo's pairs of segments say that an object's centre is."
        )
    found = passing(search.find([photo])[0], 0, label)
    counts = THRESHOLD.passed(found.scores).tolist()
    with left, page.advice():
        base, note = _votes(search, photo, found) if voting else (backdrop(photo, 1280), "")
        layers = {key: switches[key] for key in (*figures.LINES, "points")}
        figure = search.cached(
            ("figure", label, voting), [photo], lambda: photo_figure(base, photo, found, THRESHOLD, layers)
        )
        gallery.fitted(figure, "detections", tallest=66)
        name = markdown_text(photo.file_name)
        say(THRESHOLD.listed(f"{name}: {counted(count, 'detection')}. {note}" for count in counts), "photo", "caption")
    if len(found):
        with right:
            _terms(found, counts)
        with left, st.container(horizontal=True, vertical_alignment="center", gap="medium"):
            taking.draw(search, [photo], label, "photo")
    _gallery(search, photos, number, label)


def _number(photos: Sequence[Photo]) -> int:
    """The place of the linked photo, or else of the first that is known to hold an object."""
    text = link.get(PHOTO)
    if text.isdecimal() and len(text) < 9 and 0 < int(text) <= len(photos):
        return int(text) - 1
    return next((number for number, photo in enumerate(photos) if photo.objects), 0)


def _terms(found: Detections, counts: Sequence[int]) -> None:
    best = markdown_text(figures.titles(found[0])[0])
    say(
        THRESHOLD.listed(f"**Why {best}?**" if n else f"**Nothing passes.** The best is {best}:" for n in counts), "why"
    )
    charts.show(figures.terms_figure(found, 0, 150), "terms", buttons=())
    st.caption("The terms add up to the score's log-odds. Hover over any detection for its own.")


def _votes(search: Search, photo: Photo, found: Detections) -> tuple[Sketch, str]:
    """For the class of the best detection, at its size and those of other sure ones. The threshold plays no part."""
    if not len(found):
        return backdrop(photo, 1280), "Votes are shown for a detection's class and size, and there is none."
    label = found.labels[0]
    detector = next(item for item in search.model.classes if item.label == label)
    if not isinstance(detector, Detector):
        return backdrop(photo, 1280), "This class is found by pixel evidence, at any angle, so no parts vote for it."
    used = detector.proposer.votes
    if search.file_name and not used:
        return backdrop(photo, 1280), "This model file holds no parts: its proposals come from templates alone."
    boxes = passing(found, min(USUAL, found.scores[0]), label).boxes[:_MOST_VOTED]

    def cast() -> Sketch:
        voters = used.voters if used else ()
        if not voters:
            stages = StageView.of(label, state.settings()).stages
            voters = tuple(map(stages.voter, stages.groups))
        image = open_image(photo, 1000)
        return figures.with_votes(photo, [voter.cast(image) for voter in voters], boxes)

    sketch = state.memory().fetch(digest("votes", search.key, photo.content_digest, label, boxes), Sketch, cast)
    role = (
        "These settings take proposals from them."
        if used
        else "They are only shown: these settings take proposals from templates, not from votes."
    )
    return sketch, f"The glow is the votes for the centre of a {markdown_text(label)} of this size. {role}"


def _gallery(search: Search, photos: Sequence[Photo], number: int, label: str) -> None:
    def picture(photo: Photo, found: Detections) -> Node:
        try:
            return tile_picture(backdrop(photo, 220), photo, passing(found, 0, label), THRESHOLD, gallery.SMALL)
        except BadPhoto:
            return svg_uri(Sketch((0, 0, 4, 3)))

    shown = gallery.page_around(number, len(photos), _MOST_TILES)
    own = photos[shown.start : shown.stop]
    found = search.find(own)
    pictures = search.cached(("tiles", label), own, lambda: list(map(picture, own, found, strict=False)))
    tiles = [gallery.Tile(one, hint=photo.file_name) for one, photo in zip(pictures, own, strict=True)]
    if len(photos) > 1:
        gallery.tiles(tiles, "photos", selected=number, first=shown.start, on_click=_select)
    if len(shown) < len(photos):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Earlier", on_click=_select, args=(shown.start - _MOST_TILES,), disabled=not shown.start)
            st.button("Later", on_click=_select, args=(shown.stop,), disabled=shown.stop == len(photos))
            st.caption(f"{shown.start + 1} to {shown.stop} of {len(photos)}")


def _select(number: int) -> None:
    link.put(PHOTO, number + 1)
