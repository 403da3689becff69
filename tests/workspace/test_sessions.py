"""What pages ask of `state`, by role."""

import io
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from core.data.dataset import Dataset
from core.pipeline.settings import Settings
from core.workspace import effort
from core.workspace.records import DataEntry
from core.workspace.roles import make_keys
from pages.ui import state, training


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
        ({"verifier.shape_kernel": True}, False),
    ],
    ids=str,
)
def test_slow_settings_send_even_the_sample_to_a_job(sample_train, change, in_page):
    assert training.is_quick(sample_train, Settings().updated(change)) == in_page


def test_the_forecast_names_only_settings_that_exist():
    assert {*effort._SHARES, *effort._SWITCHES} <= Settings.specs().keys()


def test_a_large_training_goes_to_one_job_for_all_who_ask(session, workspace, project, entry, monkeypatch, until):
    monkeypatch.setattr(training, "QUICK", 0)
    viewers = [session("viewer", project=project.id, data=entry.id) for _ in range(2)]
    assert viewers[0](state.model) is None
    viewers[1](state.model)
    (job,) = workspace.jobs.all()
    until(lambda: not workspace.jobs.get(job.id).active)
    assert viewers[0](state.model).labels == ("swan",)
    assert viewers[0](state.model) is viewers[1](state.model)
