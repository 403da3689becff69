"""Remake ready.zip with the real pages: `python -m sample_data.generate.ready`."""

import os
import tempfile
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from unittest.mock import patch

from streamlit.testing.v1 import AppTest

from core.classification.classifier import Described
from core.data.detections import Detections
from core.formats.samples import SAMPLE_DATA
from core.workspace import ready

PAGES = "tour", "stages", "modes", "clusters", "kernels", "detect"


def store_ready() -> None:
    """The pages are drawn twice. The second time they ask only for what they show, and not for what that came from."""
    made: dict[str, Any] = {}
    asked: dict[str, Any] = {}

    def record(key: str, _: type, compute: Callable[[], Any]) -> Any:
        if key not in made:
            made[key] = compute()
        asked[key] = made[key]
        return made[key]

    for _ in range(2):
        asked.clear()
        with (
            tempfile.TemporaryDirectory() as workspace,
            patch.dict(os.environ, SHAPEWRIGHT_WORKSPACE=workspace),
            patch.multiple(ready, fetch=record, has=made.__contains__),
        ):
            for page in PAGES:
                if failed := AppTest.from_file(SAMPLE_DATA.parent / f"pages/{page}.py").run(timeout=600).exception:
                    raise RuntimeError(failed[0].message)
    # The samples must stay under 10 MB, so the descriptors of the photos to classify are left out.
    ready.store({key: _rounded(value) for key, value in asked.items() if not isinstance(value, Described)})


def _rounded(value: object) -> object:
    """Outlines to a 64th of a pixel pack into a quarter of the room."""
    if not isinstance(value, Detections):
        return value
    outlines, guesses = (
        tuple(tuple((64 * curve).round() / 64 for curve in outline) for outline in column)
        for column in (value.outlines, value.guesses)
    )
    return replace(value, outlines=outlines, guesses=guesses)


if __name__ == "__main__":
    store_ready()
