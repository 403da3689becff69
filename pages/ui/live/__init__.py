"""Controls that redraw in the browser, with no call to the server. docs/architecture.md says how."""

from functools import cache
from pathlib import Path


@cache
def source(*names: str) -> str:
    """The files of this folder, joined. A component that resolves nodes begins with resolve.js."""
    return "\n".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in names)
