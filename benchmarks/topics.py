"""Finding and running topics. A topic is a module here with `run(data) -> list[Table]`.

One that is slow lists `PARTS` and takes `part`; each part, named `topic.part`, is then run and written on its own.
"""

import ast
import importlib
import inspect
from collections.abc import Mapping
from pathlib import Path

from .report import Table


def section_names() -> list[str]:
    """Read from the source, so that listing them needs no peer to be installed."""
    names = []
    for path in sorted(Path(__file__).parent.glob("*.py")):
        body = ast.parse(path.read_text(encoding="utf-8")).body
        if any(isinstance(node, ast.FunctionDef) and node.name == "run" for node in body):
            values = {ast.unparse(node.targets[0]): node.value for node in body if isinstance(node, ast.Assign)}
            parts = ast.literal_eval(values["PARTS"]) if "PARTS" in values else ()
            names += [f"{path.stem}.{part}" for part in parts] or [path.stem]
    return names


def measure(name: str, data: Path, options: Mapping[str, object]) -> list[Table]:
    """A section's tables. Its `run` is given those of the options that it names."""
    topic, _, part = name.partition(".")
    run = importlib.import_module(f".{topic}", __package__).run
    wanted = inspect.signature(run).parameters
    return run(data, **{key: value for key, value in {**options, "part": part}.items() if key in wanted and value})
