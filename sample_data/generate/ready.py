"""Remake ready.zip with the real pages: `python -m sample_data.generate.ready`."""

import os
import tempfile
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

from streamlit.testing.v1 import AppTest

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
    ready.store(asked)


if __name__ == "__main__":
    store_ready()
