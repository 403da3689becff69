"""Models for pages: trained on the spot if that is quick, and by a job if not."""

import streamlit as st

from core.base.digest import digest
from core.base.errors import ShapewrightError
from core.base.parallel import CORES
from core.base.progress import Progress, quiet
from core.data.dataset import Dataset
from core.neural.weights import NETWORKS
from core.pipeline.model import Model, load_model
from core.pipeline.settings import Settings
from core.pipeline.train import train
from core.workspace import listings
from core.workspace.cost_estimate import slowdown
from core.workspace.project import Project
from core.workspace.records import Run
from core.workspace.requests import Preview, preview_id
from core.workspace.turns import Turns

from . import access, jobs, server, waiting

# Up to this many photos times classes, training takes a few seconds.
QUICK = 120
# Settings may slow it this much before they count against QUICK, so that a small move of a slider starts no job.
_LEEWAY = 1.5
# A training uses several cores. More at once would only make each slower, and hold up those who only redraw.
turns = Turns(max(CORES // 4, 1))


def of_run(project: Project, run: Run) -> Model:
    return server.cache().memory.fetch(digest(run.model), Model, lambda: load_model(project.model_file(run)))


def is_quick(data: Dataset, settings: Settings) -> bool:
    return not settings.neural and len(data.photos) * len(data.labels) * max(slowdown(settings) / _LEEWAY, 1) <= QUICK


def quick(data: Dataset, settings: Settings, seed: int, progress: Progress = quiet) -> Model:
    def learn() -> Model:
        with turns.taken(progress):
            return train(data, settings, seed=seed, progress=progress, cache=server.cache())

    key = preview_id(listings.content_key(data), settings.values(), seed)
    return server.cache().memory.fetch(f"model {key}", Model, learn)


def model(data: Dataset, settings: Settings, seed: int, title: str) -> Model:
    """While a job is at work, this shows its progress and ends the page, which is redrawn when the job is done."""
    if is_quick(data, settings):
        with waiting.progress() as progress:
            return quick(data, settings, seed, progress)
    for weights in NETWORKS if settings.neural else ():
        weights.folder()  # If they are missing, this says so now, and no job is started only to fail.
    queue, id = server.workspace().jobs, preview_id(listings.content_key(data), settings.values(), seed)
    job = queue.get(id)
    if job and job.state == "done":
        try:
            return server.cache().memory.fetch(f"model {id}", Model, lambda: load_model(queue.model_path(id)))
        except ShapewrightError:
            job = None  # The job's model is damaged, so it is trained again.

    def submit() -> None:
        request = Preview(listings.to_listing(data), listings.sources(data), settings.values(), seed)
        queue.submit(id, request, title, access.owner())
        st.session_state.preview = id

    # A session has one job at a time, or else each move of a slider would queue another.
    earlier = queue.get(st.session_state.preview) if "preview" in st.session_state else None
    if job is None and not (earlier and earlier.active):
        submit()
    if job and not job.active:
        jobs.show_ended(job, again=submit)
    else:
        st.info("This training is long, so it runs in the background. You can leave this page; the work goes on.")
        if not jobs.watch(lambda other: other.id in (id, st.session_state.get("preview"))):
            st.rerun()
    return st.stop()
