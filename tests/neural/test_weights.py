"""Finding the weights, and what is said when they cannot be had. Nothing here reaches the network."""

import sys
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from core.base.errors import ShapewrightError
from core.data.dataset import Annotation, Dataset, Photo
from core.learning.sam_outlines import teaches_pixels
from core.learning.training_set import gather
from core.neural import weights
from core.neural.weights import DINOV2, NETWORKS, SAM
from core.pipeline.settings import Settings
from core.pipeline.train import train
from core.workspace.roles import make_keys

needs_extra = pytest.mark.skipif(not weights.has_extra(), reason="needs the dinov2 extra")


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """An empty cache, and a stand-in for the hub's client. It gives the list of the files that were asked for."""
    asked = {}

    def download(name, file, tqdm_class):
        asked[name, file] = str(tmp_path / file)
        with tqdm_class(total=44e6, initial=0, unit="B") as bar:
            bar.n = 44e6
        return asked[name, file]

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *key: asked.get(key))
    for variable in (weights._ON_REQUEST, SAM.variable, DINOV2.variable):
        monkeypatch.setenv(variable, "")
    return asked


def test_training_without_the_extra_says_what_to_install(monkeypatch, sample_train):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert not SAM.at_hand()
    with pytest.raises(ShapewrightError, match=r"pip install 'shapewright\[dinov2\]'"):
        train(sample_train, Settings(neural=True))


@needs_extra
def test_weights_are_downloaded_once_with_progress(hub):
    steps = []
    assert not DINOV2.at_hand() and not hub
    DINOV2.folder(lambda *step: steps.append(step))
    assert DINOV2.at_hand() and ("Downloading DINOv2 (88 MB): 50%", 0.5) in steps
    DINOV2.folder(lambda *_: pytest.fail("It was downloaded again."))


@needs_extra
def test_without_the_network_one_line_says_what_to_do(hub, monkeypatch):
    def refuse(*_, **__):
        raise ConnectionError("A long story\nover many lines")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    with pytest.raises(ShapewrightError, match=r"^SAM 2.1 could not be downloaded.*SHAPEWRIGHT_SAM.*\.$"):
        SAM.folder()


@needs_extra
@pytest.mark.parametrize("folder", ["models/dino", "facebook_models", "."])
def test_a_wrong_folder_is_not_looked_for_on_the_hub(hub, monkeypatch, folder):
    monkeypatch.setenv(DINOV2.variable, folder)
    with pytest.raises(ShapewrightError, match="not a folder that holds"):
        DINOV2.folder()
    assert not hub


def page():
    import streamlit as st

    from core.base.errors import ShapewrightError
    from pages.ui import networks, state

    state.follow_link()
    networks.offer_download()
    if st.session_state.get("training"):
        try:
            state.model()
        except ShapewrightError as error:
            st.warning(str(error))


@needs_extra
def test_only_an_editors_click_makes_the_server_download(hub, monkeypatch, tmp_path):
    monkeypatch.setenv("SHAPEWRIGHT_WORKSPACE", str(tmp_path))
    monkeypatch.setenv("SHAPEWRIGHT_SHARE", "1")
    weights.download_only_on_request()
    keys, apps = make_keys(tmp_path), {}
    for role in ("viewer", "editor"):
        apps[role] = app = AppTest.from_function(page, default_timeout=240)
        app.query_params.update(key=keys[role], neural="true")
        app.session_state.training = True
        assert "not on this server yet" in app.run().warning[0].value
    assert not hub and not apps["viewer"].button
    apps["editor"].session_state.training = False
    assert not apps["editor"].button[0].click().run().exception
    assert all(one.at_hand() for one in NETWORKS) and not apps["editor"].button


def test_small_or_packed_objects_are_not_shown_to_sam():
    def taught(side, count, neural=True, partial=False):
        objects = tuple(Annotation("a", (i, 0, i + side, side)) for i in range(count))
        photo = Photo("a.png", Path(), 500, 500, objects, partial=partial)
        return teaches_pixels(neural, gather(Dataset((photo,)), "a"))

    assert taught(100, 3)
    assert not (taught(30, 3) or taught(100, 12) or taught(100, 3, neural=False) or taught(100, 3, partial=True))
