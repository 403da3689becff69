"""What a session is looking at: its project, data, run, settings and model."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import streamlit as st

from core.base.cache import MemoryCache
from core.base.errors import ShapewrightError
from core.data.dataset import Dataset
from core.formats.samples import SAMPLES, load_sample
from core.pipeline.model import Model
from core.pipeline.settings import Settings
from core.workspace import recent, splits
from core.workspace.listings import content_key
from core.workspace.project import Project
from core.workspace.records import DataEntry, Run
from core.workspace.results import settings_of
from core.workspace.store import FIRST_PROJECT

from . import access, actions, controls, link, server, waiting
from . import training as trainer
from .actions import can_edit as can_edit
from .actions import require_editor as require_editor
from .controls import presenting as presenting
from .server import cache as cache
from .uploads import save_uploads as save_uploads

_FIRST_SAMPLE = next(iter(SAMPLES))
_PRIVATE = "private"
_DEFAULTS = Settings()
_UNLINKED = "project.default"
_REMEMBERED = "link.remembered"
_STARTED = time.time()
# A session's previous script run may still be at work when its next one begins.
_changing = threading.Lock()


def can_change_data() -> bool:
    return can_edit() or chosen() == _PRIVATE


def memory() -> MemoryCache:
    return cache().memory


def project_id() -> str:
    """Return the id of the linked project, or else of the one that was oldest when the session began.

    It stays the same when that project is deleted, so that no action can land in another. It is empty in a new
    workspace, until the first project is made.
    """
    if not link.get("project") and not st.session_state.get(_UNLINKED):
        began_empty = _UNLINKED in st.session_state
        projects = (one for one in server.workspace().projects() if not began_empty or one.entry.name == FIRST_PROJECT)
        st.session_state[_UNLINKED] = next((one.id for one in projects), "")
    return link.get("project") or st.session_state[_UNLINKED]


def project() -> Project | None:
    """Return the session's project, or None if there is none yet or it has been deleted."""
    with suppress(ShapewrightError):
        _project().require_open()
        return _project()
    return None


def writable_project() -> Project:
    """Return the project for a change. The role is checked here, whatever the page has drawn."""
    require_editor()
    opened = _project() if project_id() else server.workspace().named(FIRST_PROJECT)
    opened.require_open()
    link.put("project", opened.id)
    return opened


def open_project(opened: Project) -> None:
    """Open the project on its newest data set."""
    link.put("project", opened.id)
    choose(next((entry.id for entry in reversed(opened.entries(DataEntry))), _FIRST_SAMPLE))


def close_project() -> None:
    link.drop("project", "data", "run")
    st.session_state.pop(_UNLINKED, None)


def choices() -> dict[str, str]:
    """Return the key and name of each data set on offer."""
    names = {key: sample.title for key, sample in SAMPLES.items()}
    if opened := project():
        names |= {entry.id: entry.name for entry in opened.entries(DataEntry)}
    if _PRIVATE in st.session_state:
        names[_PRIVATE] = f"{st.session_state[_PRIVATE][1]} (only you)"
    return names if chosen() in names else names | {chosen(): f"{dataset_name()} (kept by a run)"}


def chosen() -> str:
    return link.get("data", _FIRST_SAMPLE)


def choose(key: str) -> None:
    if key not in SAMPLES and key != _PRIVATE and project_id():
        link.put("project", project_id())
    link.put("data", key, _FIRST_SAMPLE)
    link.drop("run")


def dataset() -> Dataset:
    if stored := _stored():
        return stored[0].dataset(stored[1])
    return st.session_state[_PRIVATE][0] if chosen() == _PRIVATE else load_sample(chosen())


def training() -> Dataset:
    """Return the data set without its validation and test photos."""
    return splits.training(dataset())


def dataset_name() -> str:
    if stored := _stored():
        return stored[1].name
    return st.session_state[_PRIVATE][1] if chosen() == _PRIVATE else SAMPLES[chosen()].title


def dataset_key() -> str:
    """Return a digest that changes whenever the photos or their boxes do."""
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
    """Return the data set as the project holds it, for a change or a run. A sample is copied in first."""
    opened, stored = writable_project(), _stored()
    if stored is None:
        return opened.add_dataset(dataset(), f"Copy of {dataset_name()}")
    return opened.live_dataset(stored[1].id) if stored[1].deleted else stored[1]


def settings() -> Settings:
    return controls.current(_DEFAULTS, "")


def seed() -> int:
    text = link.get("seed")
    return int(text) if text.isdecimal() and len(text) < 40 else 0


def seed_control() -> None:
    controls.slider("Seed", "seed", 0, 0, 2**32, help="Of every random choice, in training and in a random sweep.")


def run() -> Run | None:
    """Return the adopted or linked run, until a setting moves away from it."""
    if not link.get("run"):
        return None
    linked = _project().get(Run, link.get("run"))
    if not linked.problem and (settings_of(linked), linked.seed, linked.data.id) == (settings(), seed(), chosen()):
        return linked
    link.drop("run")
    # If the data set has been deleted, the run's own copy takes its place, under the run's id.
    if chosen() == linked.data.id and chosen() not in (entry.id for entry in _project().entries(DataEntry)):
        link.put("data", linked.id)
    return None


def classes() -> tuple[str, ...]:
    """Return the classes of an adopted run that learnt only some of its data's. Otherwise return none."""
    adopted = run()
    with suppress(ShapewrightError):
        if adopted and set(labels := trainer.of_run(_project(), adopted).labels) != set(training().labels):
            return labels
    return ()


def adopt(wanted: Run) -> None:
    """Take the run's data, settings and model for every page. Only the link changes, so viewers may too."""
    choose(wanted.data.id)
    specs = settings().specs()
    for key, value in settings_of(wanted).values().items():
        link.put(key, value, specs[key].default)
    link.put("seed", wanted.seed, 0)
    link.put("run", wanted.id)


def leave(id: str) -> None:
    """Stop showing a data set or run."""
    if id == link.get("data"):
        link.drop("data", "run")
    elif id == link.get("run"):
        link.drop("run")


def model() -> Model:
    """Return the run's model, or else that of the current data and settings. This ends the page while a job trains."""
    if adopted := run():
        return trainer.of_run(_project(), adopted)
    name = "a visitor's photos" if chosen() == _PRIVATE else dataset_name()
    return trainer.model(training(), settings(), seed(), f"Training on {name}")


def follow_link() -> None:
    """Drop from the link whatever is not here, and say so."""
    if "link.followed" not in st.session_state:
        st.session_state["link.followed"] = True
        _arrive()
    gone = []
    for key in ("run", "data"):
        if not _is_here(key):
            gone.append(key)
            link.drop(key)
    if gone:
        if project() or not project_id():
            actions.warn(f"The {gone[0]} in this link is not on this server, or is in the bin.")
        # Starting again discards any click that was meant for what has gone.
        st.rerun()
    run()
    _remember()


def _arrive() -> None:
    """Complete a link that has just been opened."""
    if _REMEMBERED not in st.session_state:
        if not link.values():
            _resume()
        st.session_state.setdefault(_REMEMBERED, ("", ""))
    binned = (one.id for one in server.workspace().projects(deleted=True))
    if link.get("project") and project() is None and project_id() not in binned:
        actions.warn("The project in this link is not on this server.")
        close_project()
    # A link may name only the run, which then supplies whatever the link does not say.
    if link.get("run") and _is_here("run"):
        given = dict(link.values())
        adopt(_project().get(Run, link.get("run")))
        link.values().update(given)


def _is_here(key: str) -> bool:
    """Tell whether the link's run or data can be shown."""
    if key == "run" and not link.get("run"):
        return True
    if key == "data" and chosen() in (*SAMPLES, _PRIVATE):
        return chosen() != _PRIVATE or _PRIVATE in st.session_state
    with suppress(ShapewrightError):
        _project().require_open()
        return not (_project().get(Run, link.get("run")) if key == "run" else _data_entry()).deleted
    return False


def _person() -> str:
    return access.owner() if access.locked() else "this machine"


def _resume() -> None:
    """Open what this person had open before the server started. Otherwise a bare link means the first sample."""
    last = recent.last_visit(server.workspace().root, _person())
    if last and last.time < _STARTED:
        link.put("project", last.project)
        link.put("data", last.data)
        if (last.project and project() is None) or not _is_here("data"):
            close_project()
        st.session_state[_REMEMBERED] = link.get("project"), link.get("data")


def _remember() -> None:
    now = link.get("project"), link.get("data")
    if chosen() != _PRIVATE and now != st.session_state.get(_REMEMBERED):
        recent.remember(server.workspace().root, _person(), *now)
        st.session_state[_REMEMBERED] = now


def _project() -> Project:
    return server.workspace().project(project_id())


def _stored() -> tuple[Project, DataEntry] | None:
    return None if chosen() in (*SAMPLES, _PRIVATE) else (_project(), _data_entry())


def _data_entry() -> DataEntry:
    if adopted := run():
        return adopted.data
    if _project().path(Run, chosen()).exists():
        return _project().get(Run, chosen()).data
    return _project().get(DataEntry, chosen())
