"""What pages ask of `state`, by role."""

import io
import time
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from core.base.cache import MemoryCache
from core.data.dataset import Dataset
from core.formats.samples import SAMPLES
from core.pipeline.settings import Settings
from core.workspace import jobs
from core.workspace.records import DataEntry
from core.workspace.requests import Plan
from core.workspace.roles import make_keys
from core.workspace.sweep import carry_out
from pages.ui import access, link, runs, server, state, training
from tests.workspace.test_store import add_run


def script():
    import streamlit as st

    from core.base.errors import ShapewrightError
    from pages.ui import state

    state.follow_link()
    try:
        st.session_state.result = st.session_state.action()
    except ShapewrightError as error:
        st.session_state.result = str(error)


@pytest.fixture
def session(workspace, monkeypatch):
    """`session(role)` gives a function that runs an action in a page of that visitor's and returns its result."""
    monkeypatch.setenv("SHAPEWRIGHT_WORKSPACE", str(workspace.root))
    monkeypatch.setenv("SHAPEWRIGHT_SHARE", "1")
    keys = make_keys(workspace.root)

    def open_session(role, **link):
        app = AppTest.from_function(script, default_timeout=240)
        app.query_params.update(link, key=keys[role])

        def do(action):
            app.session_state.action, app.session_state.result = action, None
            assert not app.run().exception
            return app.session_state.result

        return do

    return open_session


def upload(name, data=b"x"):
    file = io.BytesIO(data)
    file.name, file.file_id = name, f"{name}{data}"
    return file


def test_a_viewers_upload_is_theirs_alone(session, workspace, swans):
    viewer = session("viewer")
    viewer(lambda: state.set_dataset(swans, "Holiday"))
    viewer(lambda: state.update_dataset(lambda data: Dataset(data.photos[:3])))
    assert viewer(lambda: (state.dataset_name(), len(state.dataset().photos))) == ("Holiday", 3)
    for role in ("viewer", "editor"):
        assert "Holiday" not in str(session(role, data="private")(state.choices))
    assert not workspace.projects()


def test_a_viewer_cannot_change_stored_data_but_an_editor_can(session, project, entry):
    def drop_one():
        state.update_dataset(lambda data: Dataset(data.photos[1:]))

    viewer = session("viewer", project=project.id, data=entry.id)
    assert "Viewers cannot" in viewer(drop_one)
    assert project.entries(DataEntry) == [entry]
    session("editor", project=project.id, data=entry.id)(drop_one)
    assert viewer(lambda: len(state.dataset().photos)) == entry.photo_count - 1


def test_uploads_stay_in_a_folder_of_their_session(session):
    files = [upload("../../a.jpg", b"1"), upload("a.jpg", b"2"), upload("C:\\set\\b.txt")]
    one, other = session("viewer"), session("viewer")
    folder = one(lambda: state.save_uploads(files))
    saved = {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}
    assert saved == {Path("a.jpg"): b"1", Path("copy 2/a.jpg"): b"2", Path("C_/set/b.txt"): b"x"}
    assert one(lambda: state.save_uploads(files)) == folder != other(lambda: state.save_uploads(files))


@pytest.mark.parametrize(
    ("change", "in_page"),
    [
        ({}, True),
        ({"proposals.count": 40, "proposals.smallest": 0.2, "modes.variance": 0.6}, True),
        ({"proposals.count": 200}, False),
        ({"proposals.smallest": 0.01}, False),
        ({"proposals.smallest": 0.01, "proposals.count": 1, "verifier.negatives": 20}, False),
        ({"verifier.negatives": 5000}, False),
    ],
    ids=str,
)
def test_slow_settings_send_even_the_sample_to_a_job(sample_train, change, in_page):
    assert training.is_quick(sample_train, Settings().updated(change)) == in_page


def test_a_large_training_goes_to_one_job_for_all_who_ask(session, workspace, project, entry, monkeypatch, until):
    monkeypatch.setattr(training, "QUICK", 0)
    viewers = [session("viewer", project=project.id, data=entry.id) for _ in range(2)]
    assert viewers[0](state.model) is None
    viewers[1](state.model)
    (job,) = workspace.jobs.all()
    until(lambda: not workspace.jobs.get(job.id).active)
    assert viewers[0](state.model).labels == ("swan",)
    assert viewers[0](state.model) is viewers[1](state.model)

    workspace.jobs.model_path(job.id).write_bytes(b"torn")
    monkeypatch.setattr(server.cache(), "memory", MemoryCache())
    monkeypatch.setattr(jobs, "MAX_RUNNING", 0)
    viewers[0](state.model)
    assert workspace.jobs.get(job.id).state == "queued"


@pytest.mark.parametrize("linked", [True, False])
@pytest.mark.parametrize("for_good", [True, False])
def test_nothing_meant_for_a_deleted_project_lands_in_another(
    session, workspace, project, entry, swans, linked, for_good
):
    other = workspace.create("Other")
    editor = session("editor", **({"project": project.id, "data": entry.id} if linked else {}))
    assert editor(state.project) == project
    workspace.move_to_bin(project)
    if for_good:
        workspace.remove_for_good(project)
    for action in (lambda: state.set_dataset(swans, "Late"), runs.submit, lambda: state.update_dataset(lambda d: d)):
        assert ("removed for good" if for_good else "is in the bin") in editor(action)
    assert "Swans" not in editor(state.choices).values()
    assert (workspace.projects(), other.entries(DataEntry), workspace.jobs.all()) == ([other], [], [])
    editor(lambda: state.open_project(other))
    editor(lambda: state.set_dataset(swans, "Meant"))
    assert [one.name for one in other.entries(DataEntry)] == ["Meant"]


def test_a_first_upload_does_not_join_a_project_that_a_colleague_has_just_made(session, workspace, swans):
    editor = session("editor")
    assert editor(state.project) is None
    theirs = workspace.create("Theirs")
    editor(lambda: state.set_dataset(swans, "Mine"))
    assert not theirs.entries(DataEntry) and editor(state.project).entry.name == "My project"


@pytest.mark.parametrize("for_good", [True, False])
def test_a_run_whose_data_set_was_deleted_can_be_varied(session, workspace, project, entry, monkeypatch, for_good):
    monkeypatch.setattr(jobs, "MAX_RUNNING", 0)
    run = add_run(project, entry)
    binned = project.change(entry, deleted=True)
    project.empty_bin([binned] * for_good)
    editor = session("editor", project=project.id, run=run.id)
    assert editor(state.run) == run
    editor(lambda: link.put("seed", 4))
    assert editor(lambda: (state.run(), state.dataset())) == (None, project.dataset(entry))
    plan = editor(runs.submit)
    assert (plan.data, plan.seed) == (entry, 4)
    assert editor(state.dataset) == project.dataset(entry)


def test_keeping_an_adopted_run_of_one_class_keeps_that_class(workspace, project, sample, swans, monkeypatch):
    monkeypatch.setenv("SHAPEWRIGHT_WORKSPACE", str(workspace.root))
    monkeypatch.setattr(jobs, "MAX_RUNNING", 0)
    other = next(photo for photo in sample.photos if photo.objects and photo.objects[0].label != "swan")
    entry = project.add_dataset(Dataset((*swans.photos[:3], other)), "Two classes")
    (run,) = carry_out(workspace, Plan(project.id, entry, Settings().values(), labels=("swan",)))
    assert "swan only" in run.name

    def current_work():
        from pages.ui import state
        from pages.ui.projects import contents

        state.follow_link()
        contents.current_work()

    app = AppTest.from_function(current_work, default_timeout=240)
    app.query_params.update(project=project.id, run=run.id)
    app.run().button[0].click().run()
    (job,) = workspace.jobs.all()
    assert workspace.jobs.request(job).labels == ("swan",)


def test_after_a_restart_each_person_is_back_on_their_own_data(session, project, entry, swans, monkeypatch):
    def visit(person, role="editor", **link):
        monkeypatch.setattr(access, "owner", lambda: person)
        return session(role, **link)

    first = next(iter(SAMPLES))
    visit("one")(lambda: state.choose(entry.id) or state.follow_link())
    visit("two", "viewer")(lambda: state.set_dataset(swans, "Holiday") or state.follow_link())
    monkeypatch.setattr(state, "_STARTED", time.time())
    assert visit("one")(state.dataset_name) == "Swans"
    assert [visit(person)(state.chosen) for person in ("two", "three")] == [first, first]
    assert visit("one", seed="2")(state.chosen) == first  # A link means what it says.
    project.change(entry, deleted=True)
    assert visit("one")(state.chosen) == first
