"""The releases that a result was made with."""

import platform
import tomllib
from functools import cache
from importlib.metadata import version
from pathlib import Path

import cv2
import numpy as np

from ..base.digest import digest

_CORE = Path(__file__).resolve().parents[1]


@cache
def versions() -> dict[str, str]:
    """`code` changes with the source that computes, so that no cache or job outlives an upgrade or an edit."""
    checkout = _CORE.parent / "pyproject.toml"
    own = (
        tomllib.loads(checkout.read_text("utf-8"))["project"]["version"]
        if checkout.exists()
        else version("shapewright")
    )
    sources = [path for path in sorted(_CORE.glob("*/*.py")) if path.parent.name not in ("cli", "figures", "workspace")]
    return {
        "shapewright": own,
        "code": digest([path.read_bytes() for path in sources])[:8],
        "python": platform.python_version(),
        "numpy": np.__version__,
        "opencv": cv2.__version__,
    }
