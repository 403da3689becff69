"""The objects one by one, the photos, and the downloads."""

import io
import zipfile
from functools import partial

import numpy as np
import streamlit as st

from core.base.digest import digest
from core.base.text import markdown_text
from core.figures.sketch_plot import sketch_figure
from core.figures.study_objects import measured_photo_sketch, specimen_sketch
from core.figures.study_report import study_files
from core.measurement.export import tables
from core.measurement.table import FLAGS, Columns
from core.measurement.wording import methods, number_text, titled

from .. import charts
from .study import Analysis

_SHOWN = ("area", "length", "width", "bend", "centroid_size")


def picked(study: Analysis) -> int:
    """The number of the object that was last clicked; at first, one that is compared."""
    raw, number = study.source.kept.get("picked", (None, 0))
    if raw is study.measured.raw:
        return number
    compared = study.design or study.measured.space
    return int(compared.members[-1]) if compared else 0


def pick(study: Analysis, point: charts.Point) -> None:
    study.source.kept["picked"] = study.measured.raw, point.number


def specimen(study: Analysis) -> None:
    """The picked object in its photo, with the line along which its length was taken."""
    measured, number = study.measured, picked(study)
    name = measured.objects["name"][number]
    st.markdown(f"**{markdown_text(name)}**")
    sketch = study.source.cached("sketch", (measured.raw, number), lambda: specimen_sketch(measured.raw, number))
    charts.show(sketch_figure(sketch, 230), "specimen", buttons=())
    known = [column for column in _SHOWN if np.isfinite(measured.objects[column][number])][:4]
    values = (
        f"{markdown_text(titled(measured, column))} **{number_text(measured.objects[column][number])}**"
        for column in known
    )
    st.caption("  \n".join(values))
    out = name in study.excluded
    st.button(
        "Bring this object back" if out else "Exclude this object", icon=f":material/{'undo' if out else 'block'}:",
        on_click=study.excluded.symmetric_difference_update, args=({name},),
    )  # fmt: skip


def table(study: Analysis) -> None:
    left, right = st.columns([5, 2])
    columns = study.measured.objects
    first = ["name", *study.measured.facts, "area", "perimeter", "length", "width", "bend"]
    with left:
        if (row := _rows("objects", {name: columns[name] for name in (*first, *columns)})) is not None:
            pick(study, charts.Point(row, 0, 0))
    with right:
        specimen(study)
    st.caption("Click a row to see its object.")


def photos(study: Analysis) -> None:
    measured = study.measured
    if not len(measured.photos["file_name"]):
        st.info("These shapes came without photos.")
        return
    left, right = st.columns(2)
    with left:
        photo = measured.raw.specimens.photos[_rows("photos", measured.photos) or 0]
    own = {item.name for item in measured.raw.specimens.objects if item.file_name == photo.file_name}
    with right:
        st.markdown(f"**{markdown_text(photo.file_name)}**")
        charts.show(sketch_figure(measured_photo_sketch(measured, photo), 380), "measured-photo")
        out = own <= study.excluded
        st.button(
            "Bring this photo back" if own and out else "Exclude this photo", disabled=not own, args=(own,),
            on_click=study.excluded.difference_update if out else study.excluded.update,
            icon=f":material/{'undo' if out else 'block'}:",
        )  # fmt: skip


def export(study: Analysis) -> None:
    measured, comparison = study.measured, study.comparison
    files = partial(study_files, measured, comparison, study.source.title)
    download = partial(st.download_button, icon=":material/download:", on_click="ignore")

    def zipped() -> bytes:
        with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in files().items():
                archive.writestr(name, text)
        return buffer.getvalue()

    with st.container(horizontal=True):
        download("Everything, with SVG figures", zipped, "study.zip", "application/zip", type="primary")
        download("The report", lambda: files()["report.html"], "report.html", "text/html")
        for name in ("objects.csv", "photos.csv"):
            download(name, partial(lambda name: tables(measured)[name], name), name, "text/csv")
    st.markdown("**Methods**")
    st.code(methods(measured, comparison), None, wrap_lines=True)


def _rows(name: str, columns: Columns) -> int | None:
    """Draws a table, and gives the row that is clicked."""
    shown = {
        heading: values == 1 if heading in FLAGS else values
        for heading, values in columns.items()
        if values.dtype == object or np.isfinite(values).any()
    }
    formats = {
        heading: st.column_config.NumberColumn(format="%.0f" if np.nanmedian(np.abs(values)) > 1000 else "%.4g")
        for heading, values in shown.items()
        if values.dtype == float
    }
    key = f"measure-{name}-{digest(next(iter(columns.values())).tolist())}"
    cells = st.dataframe(
        shown,
        height=min(430, 38 + 35 * len(columns["file_name"])),
        hide_index=True,
        column_config=formats,
        on_select="rerun",
        selection_mode="single-cell",
        key=key,
    )["selection"]["cells"]
    return cells[0][0] if cells else None
