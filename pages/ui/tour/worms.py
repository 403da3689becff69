"""The steps on real worms, whichever data set is open."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.base.digest import digest
from core.data.counts import counted
from core.figures import crowd_learning
from core.figures.crowd_tangles import explain, resolved_sketch
from core.figures.modes import mode_animation
from core.figures.sketch import svg_uri
from core.figures.study import trait_figure
from core.figures.study_objects import measured_photo_sketch
from core.formats.samples import SAMPLE_DATA, load_sample
from core.measurement.facts import read_facts
from core.measurement.settings import MeasureSettings
from core.measurement.sources import detected_specimens, labelled_specimens
from core.measurement.study import Comparison, compare_groups
from core.measurement.table import Measurements, measure_raw, tabulate
from core.measurement.wording import p_text
from core.pipeline.detect import detect_photos
from core.pipeline.settings import Settings
from core.teaching.tangles import without_fits
from core.workspace import splits

from .. import charts, controls, gallery, page, state, training
from ..stages import crowds, tangles
from ..stages.view import StageView, choose_number
from .bending import learnt_study

SAMPLE, LABEL = "worms", "worm"


def _view() -> StageView:
    return StageView.of(LABEL, Settings(), splits.training(load_sample(SAMPLE)))


def pixels(place: DeltaGenerator) -> None:
    panels = list(crowds.evidence(_view(), 0).values())
    panel = panels[choose_number("Picture", "tour.panel", len(panels), "From boxes to pixel evidence.", place=place)]
    gallery.picture(panel.sketch, "worm-pixels")
    st.markdown(f"**{panel.title}.** {panel.about}")


def shape(place: DeltaGenerator) -> None:
    with place:
        turned = controls.toggle("Turn them one way", "tour.posed", help="Lays every outline on their mean.")
    view = _view()
    found = crowds.posed(view)
    sketch = crowd_learning.posed_sketch(view.stages.shape_prior()) if turned else crowd_learning.unposed_sketch(found)
    gallery.picture(sketch, "worm-shape")


def bend(place: DeltaGenerator) -> None:
    study = learnt_study(_view())
    mode = choose_number("Mode", "tour.worm-mode", min(study.count, 4), "The largest comes first.", place=place)
    gallery.fitted(mode_animation(study.modes, study.pen, mode), "worm-bend")
    st.caption("The thin green outline is the nearest real worm.")


def tangle(place: DeltaGenerator) -> None:
    view = _view()
    blobs = tangles.tangles_in(view, load_sample(SAMPLE))
    found = [blob for blob in blobs if len(blob.truth) > 1] or blobs
    clump = found[tangles.choose_tangle(found, "tour.tangle", place)]

    def tiles() -> list[gallery.Tile]:
        detector, scene = view.stages.crowd_detector(), clump.scene
        fitted = view.cached("judge", scene.photo.content_digest, lambda: explain(detector, scene))
        results = {"Pixels alone": without_fits(detector, fitted, scene.pixels.shape[:2]), "With the shape": fitted}
        rings = {name: clump.chosen(explained) for name, explained in results.items()}
        notes = [*map(clump.verdict, rings.values()), counted(len(clump.truth), "worm")]
        return [
            gallery.Tile(svg_uri(resolved_sketch(clump, own), 1.5), name, note)
            for (name, own), note in zip((rings | {"The labels": clump.truth}).items(), notes, strict=True)
        ]

    gallery.tiles(view.cached("judge", ("tour", clump.key), tiles), "worm-tangle", width=8, columns=3)


def live_and_dead(place: DeltaGenerator) -> None:
    with place:
        labelled = controls.toggle(
            "Use the true outlines", "tour.labelled", help="The collection's own, in place of those that were found."
        )
    seed, settings = state.seed(), MeasureSettings(appearance=False)

    def study() -> tuple[Measurements, Comparison]:
        data = load_sample(SAMPLE, outlines=labelled)
        with page.progress() as progress:
            if labelled:
                specimens = labelled_specimens(data)
            else:
                model = training.quick(splits.training(data), Settings(), seed, progress)
                specimens = detected_specimens(data, detect_photos(model, data.photos, progress=progress))
            raw = measure_raw(specimens, settings, progress)
        measured = tabulate(raw, read_facts(SAMPLE_DATA / SAMPLE / "wells.csv"), 1, "", frozenset(), settings, seed)
        return measured, compare_groups(measured, "group", seed=seed)

    measured, comparison = state.memory().fetch(digest("live and dead", labelled, seed), tuple, study)
    design, bend = comparison.design, comparison.traits["bend"]
    wells, plot = st.columns([3, 7])
    with wells:
        photos = (measured.raw.specimens.objects[design.members[design.groups == n][-1]].photo for n in (0, 1))
        pictures = (svg_uri(measured_photo_sketch(measured, photo), gallery.SMALL) for photo in photos if photo)
        gallery.tiles(
            list(map(gallery.Tile, pictures, (f"A {name} well" for name in design.names), strict=False)),
            "wells",
            columns=1,
        )
    with plot:
        charts.show(trait_figure(measured, design, "bend"), "live-dead", least=340)
    means = ", ".join(f"**{mean:.2f}** if {name}" for mean, name in zip(bend.means, design.names, strict=True))
    st.markdown(f"Mean bend: {means}. By well, p = {p_text(bend.test.p)}.")
    st.caption(f"{measured.summary}, the training wells included. Each dot is a worm.")
