"""What commands check before they write."""

from pathlib import Path

from ..base.errors import ShapewrightError


def keep_inputs(out: Path | None, *inputs: Path) -> None:
    if out and out.exists() and any(out.samefile(path) for path in inputs):
        raise ShapewrightError(f"Writing {out} would overwrite an input. Choose another name.")
