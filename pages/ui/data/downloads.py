"""Labels or detections as a download, made only when the button is pressed."""

import io
from collections.abc import Callable, Sequence

import streamlit as st

from core.base.progress import quiet
from core.base.text import markdown_text
from core.data.dataset import Photo
from core.data.detections import Detections
from core.data.found import with_detections
from core.formats.export import FORMATS, SINGLE_FILES, members, single_file, write_zip
from core.formats.results import results_json

_RESULTS = {"json": ("Shapewright JSON", "One row a detection, as `detect` writes it.")}


def label_downloads(photos: Sequence[Photo], key: str) -> str:
    """Gives the format that is chosen."""
    kind = _pick(FORMATS, key)
    _button(lambda: photos, kind, "labels", key, with_photos=True)
    return kind


def preview(photos: Sequence[Photo], kind: str) -> None:
    """The first file that an export of one boxed photo would hold."""
    boxed = [photo for photo in photos if photo.objects][:1]
    if not boxed:
        st.caption("There are no boxes to export yet.")
        return
    name, content = next(members(boxed, "png" if kind == "svg" else kind, False, quiet, among=photos))
    st.caption(f"For example, {markdown_text(boxed[0].file_name)}:")
    if isinstance(content, bytes):
        st.image(content, width="stretch")
    else:
        st.code(str(content)[:1500], name.rpartition(".")[2], wrap_lines=True, height=280)


def detection_downloads(photos: Sequence[Photo], detections: Sequence[Detections], key: str) -> None:
    """A choice of format and a button. `detections[i]` belongs to `photos[i]`."""
    kind = _pick(_RESULTS | FORMATS, key)
    if kind in _RESULTS:
        _download(lambda: results_json(photos, detections), "detections.json", key)
    else:
        _button(lambda: with_detections(photos, detections), kind, "detections", key, with_photos=False)


def _pick(formats: dict[str, tuple[str, str]], key: str) -> str:
    kind = st.pills("Format", list(formats), default=next(iter(formats)), required=True, key=f"{key}-format",
                    format_func=lambda name: formats[name][0], wrap=True,
                    help="The line below says what each format holds.")  # fmt: skip
    st.caption(formats[kind][1])
    return kind


def _button(photos: Callable[[], Sequence[Photo]], kind: str, stem: str, key: str, *, with_photos: bool) -> None:
    help = "Off gives the labels alone."
    with_photos = kind == "png" or st.toggle("Include the photos", with_photos, key=f"{key}-photos", help=help)

    def zipped() -> bytes:
        out = io.BytesIO()
        write_zip(photos(), kind, out, with_photos=with_photos)
        return out.getvalue()

    if kind in SINGLE_FILES and not with_photos:
        _download(lambda: single_file(photos(), kind), SINGLE_FILES[kind].replace("annotations", f"{stem}-{kind}"), key)
    else:
        _download(zipped, f"{stem}-{kind}.zip", key)


def _download(make: Callable[[], str | bytes], name: str, key: str) -> None:
    st.download_button(
        f"Download {name}", make, name, key=f"{key}-download", icon=":material/download:", type="primary",
        on_click="ignore",
    )  # fmt: skip
