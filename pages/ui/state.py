"""What a session is looking at: its project, data, run, settings and model."""

import threading
from collections.abc import Callable
from pathlib import Path

import streamlit as st

from core.base.cache import MemoryCache
from core.base.errors import ShapewrightError
from core.data.dataset import Dataset
from core.formats.samples import SAMPLES, load_sample
from core.pipeline.model import Model
from core.pipeline.settings import Settings
from core.workspace import splits
from core.workspace.listings import content_key
from core.workspace.project import Project
from core.workspace.records import DataEntry, Run
from core.workspace.results import settings_of
from core.workspace.store import FIRST_PROJECT

from . import access, controls, link, server, waiting
from . import training as trainer
from .controls import presenting as presenting
from .server import cache as cache
from .uploads import save_uploads as save_uploads

_FIRST_SAMPLE = next(iter(SAMPLES))
_PRIVATE = "private"
_DEFAULTS = Settings()
_changing = threading.Lock()  # a session's old run may still be at work when its next begins


def can_edit() -> bool:
    return access.role() == "editor"


def can_change_data() -> bool:
    return can_edit() or chosen() == _PRIVATE


def memory() -> MemoryCache:
    return cache().memory


def project() -> Project | None:
    """The linked project, or else the oldest. A new workspace has none."""
    if link.get("project"):
        return server.workspace().project(link.get("project"))
    return next(iter(server.workspace().projects()), None)


def writable_project() -> Project:
    """The one way from a page to changing a project, so the role is checked here whatever the page has drawn."""
    require_editor()
    opened = project() or server.workspace().named(FIRST_PROJECT)
    link.put("project", opened.id)
    return opened


def require_editor() -> None:
    if not can_edit():
        raise ShapewrightError("Viewers cannot change what is stored. Ask for the editor's key.")


def open_project(opened: Project) -> None:
    """On its newest data set."""
    link.put("project", opened.id)
    choose(next((entry.id for entry in reversed(opened.entries(DataEntry))), _FIRST_SAMPLE))


def choices() -> dict[str, str]:
    """The key and name of each data set on offer."""
    names = {key: sample.title for key, sample in SAMPLES.items()}
    if opened := project():
        names |= {entry.id: entry.name for entry in opened.entries(DataEntry)}
    if _PRIVATE in st.session_state:
        names[_PRIVATE] = f"{st.session_state[_PRIVATE][1]} (only you)"
    return names if chosen() in names else names | {chosen(): dataset_name()}


def chosen() -> str:
    return link.get("data", _FIRST_SAMPLE)


def choose(key: str) -> None:
    if key not in SAMPLES and key != _PRIVATE and (opened := project()):
        link.put("project", opened.id)
    link.put("data", key, _FIRST_SAMPLE)
    link.drop("run")


def dataset() -> Dataset:
    if stored := _stored():
        return stored[0].dataset(stored[1])
    return st.session_state[_PRIVATE][0] if chosen() == _PRIVATE else load_sample(chosen())


def training() -> Dataset:
    """The data set without its validation and test photos."""
    return splits.training(dataset())


def dataset_name() -> str:
    if stored := _stored():
        return stored[1].name
    return st.session_state[_PRIVATE][1] if chosen() == _PRIVATE else SAMPLES[chosen()].title


def dataset_key() -> str:
    """Changes whenever the photos or their boxes do."""
    return content_key(dataset())


def set_dataset(data: Dataset, name: str, scratch: Path | None = None) -> None:
    """An editor's data goes into the project. A viewer's stays in the session. `scratch` is as for `add_dataset`."""
    if can_edit():
        with waiting.progress() as progress:
            choose(writable_project().add_dataset(data, name, progress, scratch).id)
    else:
        st.session_state[_PRIVATE] = [data, name]
        choose(_PRIVATE)


def update_dataset(change: Callable[[Dataset], Dataset]) -> None:
    """Store `change` of the latest version of the data set, which a colleague may have edited since it was drawn."""
    if chosen() == _PRIVATE:
        # Streamlit may end a run at any use of the session's state, so none lies between the change and its keeping.
        held = st.session_state[_PRIVATE]
        with _changing:
            held[0] = change(held[0])
    else:
        choose(writable_project().update_dataset(stored_entry().id, change).id)


def stored_entry() -> DataEntry:
    """The data set as the project holds it. A sample is copied in first."""
    stored = _stored()
    return stored[1] if stored else writable_project().add_dataset(dataset(), f"Copy of {dataset_name()}")


def settings() -> Settings:
    return controls.current(_DEFAULTS, "")


def seed() -> int:
    text = link.get("seed")
    return int(text) if text.isdecimal() and len(text) < 40 else 0


def seed_control() -> None:
    controls.slider("Seed", "seed", 0, 0, 2**32, help="Of every random choice, in training and in a random sweep.")


def run() -> Run | None:
    """The adopted or linked run, until a setting moves away from it."""
    opened = project() if link.get("run") else None
    if opened is None:
        return None
    linked = opened.get(Run, link.get("run"))
    if not linked.problem and (settings_of(linked), linked.seed, linked.data.id) == (settings(), seed(), chosen()):
        return linked
    link.drop("run")
    return None


def adopt(wanted: Run) -> None:
    """Take the run's data, settings and model for every page. Only the link changes, so viewers may too."""
    choose(wanted.data.id)
    specs = settings().specs()
    for key, value in settings_of(wanted).values().items():
        link.put(key, value, specs[key].default)
    link.put("seed", wanted.seed, 0)
    link.put("run", wanted.id)


def leave(id: str) -> None:
    """Stop showing a project, data set or run."""
    keys = ["project", "data", "run"]
    held = [link.get(key) for key in keys]
    if id in held:
        link.drop(*keys[held.index(id) :])


def model() -> Model:
    """The run's model, or else that of the current data and settings. Ends the page while a job trains it."""
    if (adopted := run()) and (opened := project()):
        return trainer.of_run(opened, adopted)
    name = "a visitor's photos" if chosen() == _PRIVATE else dataset_name()
    return trainer.model(training(), settings(), seed(), f"Training on {name}")


def follow_link() -> None:
    """Drop from the link whatever is not here, and say so."""
    for key, check in (("project", _check_project), ("run", _check_run), ("data", _check_data)):
        try:
            check()
        except ShapewrightError:
            st.warning(f"The {key} in this link is not on this server, or is in the bin.")
            leave(link.get(key))


def _check_run() -> None:
    """A link may name only the run, which then supplies whatever the link does not say."""
    if "link.followed" not in st.session_state and link.get("run"):
        given, opened = dict(link.values()), project()
        if opened is None:
            raise ShapewrightError("There is no project.")
        adopt(opened.get(Run, link.get("run")))
        link.values().update(given)
    st.session_state["link.followed"] = True
    run()


def _check_project() -> None:
    if link.get("project") and (opened := project()) and opened.entry.deleted:
        raise ShapewrightError("The project is in the bin.")


def _check_data() -> None:
    if chosen() == _PRIVATE and _PRIVATE not in st.session_state:
        raise ShapewrightError("An upload lasts only as long as its session.")
    if chosen() not in (*SAMPLES, _PRIVATE) and not _stored():
        raise ShapewrightError("There is no project.")


def _stored() -> tuple[Project, DataEntry] | None:
    opened = None if chosen() in (*SAMPLES, _PRIVATE) else project()
    if opened is None:
        return None
    adopted = run()
    return opened, adopted.data if adopted else opened.get(DataEntry, chosen())
