"""Labels or detections as a download, made only when the button is pressed."""

import io
from collections.abc import Callable, Sequence
from dataclasses import replace

import streamlit as st

from core.base.text import markdown_text
from core.data.colours import class_colours
from core.data.dataset import Dataset
from core.data.detections import Detections
from core.data.found import class_numbers, with_detections
from core.formats.export import members, single_file, write_zip
from core.formats.overlays import overlay_png
from core.formats.results import results_json
from core.formats.writers import masks
from core.formats.writers.kinds import FORMATS, Format, losses

_RESULTS = {"json": Format("Shapewright JSON", "One row a detection, as `detect` writes it.", ())}


def label_downloads(dataset: Dataset, key: str) -> str:
    """Gives the format that is chosen."""
    kind = _pick(_offered(dataset), key)
    _button(dataset, kind, "labels", key, with_photos=True)
    return kind


def preview(dataset: Dataset, kind: str) -> None:
    """What an export would hold for one boxed photo."""
    boxed = (p for p in dataset.photos if any(kind != "tps" or item.landmarks is not None for item in p.objects))
    if not (photo := next(boxed, None)):
        st.caption("There are no boxes to export yet.")
        return
    st.caption(f"For example, {markdown_text(photo.file_name)}:")
    if kind == "masks":
        st.image(masks.coloured(photo), "Each value is shown as a colour.", width="stretch")
    elif kind == "rois" or FORMATS[kind].picture:
        st.image(overlay_png(photo, class_colours(dataset.photos)), width="stretch")
    else:
        name, content = next(members(replace(dataset, photos=(photo,), classes=class_numbers(dataset)), kind, False))
        st.code(str(content)[:1500], name.rpartition(".")[2], wrap_lines=True, height=280)


def detection_downloads(dataset: Dataset, detections: Sequence[Detections], labels: Sequence[str], key: str) -> None:
    """A choice of format and a button. `detections[i]` belongs to photo i, and `labels` are the model's."""
    found = with_detections(dataset, detections, labels)
    kind = _pick(_RESULTS | _offered(found), key)
    if kind in _RESULTS:
        _download(lambda: results_json(dataset.photos, detections, labels), "detections.json", key)
    else:
        _button(found, kind, "detections", key, with_photos=False)


def _landmark_counts(dataset: Dataset) -> set[int]:
    return {len(item.landmarks) for photo in dataset.photos for item in photo.objects if item.landmarks is not None}


def _offered(dataset: Dataset) -> dict[str, Format]:
    return {kind: item for kind, item in FORMATS.items() if kind != "tps" or _landmark_counts(dataset)}


def _pick(formats: dict[str, Format], key: str) -> str:
    kind = st.pills("Format", list(formats), default=next(iter(formats)), required=True, key=f"{key}-format",
                    format_func=lambda name: formats[name].title, wrap=True,
                    help="The lines below say what each format holds, and what it would lose.")  # fmt: skip
    kind = kind if kind in formats else next(iter(formats))
    st.caption(formats[kind].summary)
    return kind


def _button(dataset: Dataset, kind: str, stem: str, key: str, *, with_photos: bool) -> None:
    help = "Off gives the labels alone."
    with_photos = kind == "png" or st.toggle("Include the photos", with_photos, key=f"{key}-photos", help=help)
    if notes := losses(dataset, kind, with_photos=with_photos):
        st.info("**What changes**\n" + "".join(f"\n- {markdown_text(note)}" for note in notes))

    def zipped() -> bytes:
        out = io.BytesIO()
        write_zip(dataset, kind, out, with_photos=with_photos)
        return out.getvalue()

    suffix = FORMATS[kind].file.partition(".")[2]
    if suffix and not with_photos and (kind != "tps" or len(_landmark_counts(dataset)) == 1):
        _download(lambda: single_file(dataset, kind), f"{stem}-{kind}.{suffix}", key)
    else:
        _download(zipped, f"{stem}-{kind}.zip", key)


def _download(make: Callable[[], str | bytes], name: str, key: str) -> None:
    st.download_button(
        f"Download {name}", make, name, key=f"{key}-download", icon=":material/download:", type="primary",
        on_click="ignore",
    )  # fmt: skip
