"""Results that come with the app, and stages that wait their turn."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import numpy as np

from core.base.cache import MemoryCache
from core.data.detections import Detections
from core.workspace import ready
from pages.ui import queueing, waiting


def test_ready_results_serve_only_the_source_that_made_them(monkeypatch, tmp_path):
    monkeypatch.setattr(ready, "FILE", tmp_path / "ready.zip")
    try:
        ready.store({"found": Detections(("swan",), np.ones((1, 4)), np.ones(1))})
        assert ready.fetch("found", Detections, Detections).labels == ("swan",)
        assert not len(ready.fetch("other", Detections, Detections))
        monkeypatch.setattr(ready, "versions", lambda: {"code": "edited"})
        assert not len(ready.fetch("found", Detections, Detections))
    finally:
        ready._members.cache_clear()


def test_a_known_stage_skips_the_queue_and_a_new_one_is_told_its_place(monkeypatch):
    told, shared = threading.Event(), MemoryCache()
    monkeypatch.setattr(waiting, "progress", lambda _: nullcontext(lambda step, _: "queue" in step and told.set()))
    monkeypatch.setattr(queueing, "turns", queueing.Turns(1))
    monkeypatch.setattr(queueing, "get_script_run_ctx", lambda **_: "a page")
    shared.fetch("known", int, lambda: 1)
    cache = queueing.QueuedCache(shared)

    with ThreadPoolExecutor(1) as pool:

        def learn():
            assert pool.submit(cache.fetch, "known", int, lambda: 0).result(60) == 1
            waited = pool.submit(cache.fetch, "wanted by both", int, lambda: 0)
            assert told.wait(60)
            return cache.fetch("wanted by both", int, lambda: 2), waited

        own, waited = cache.fetch("first", tuple, learn)
        assert own == waited.result(60) == 2
