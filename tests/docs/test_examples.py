"""Every command and Python example in the manual runs, page by page and in order."""

import json
import re
import shlex
import shutil
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from core.cli.main import shapewright
from tests.docs import manual

# Lines that a test cannot run, and why. The options of those that are `shapewright` commands are still checked.
NOT_RUN = {
    r"^shapewright app\b|^dask ": "serves until it is stopped",
    r"^shapewright fetch\b|dinov2=on|neural=true|^pip install ": "downloads",
    r" --cluster ": "needs a cluster",
    r"^make ": "sets up an environment; CI runs it",
    r"^python -m (sample_data\.generate|tests|benchmarks)\b": "rewrites files of the checkout",
}


def examples(page):
    return [(language, code) for language, code in manual.blocks(page) if language in ("sh", "python")]


@pytest.mark.parametrize("page", list(filter(examples, manual.PAGES)), ids=manual.name)
def test_examples_run(page, stand_ins, tmp_path, monkeypatch):
    folder = shutil.copytree(stand_ins, tmp_path / "here")
    if page.name == "kernels.md":  # where photos/ holds a folder a class
        shutil.rmtree(folder / "photos")
        shutil.copytree(folder / "habitats", folder / "photos")
    monkeypatch.chdir(folder)
    monkeypatch.setenv("SHAPEWRIGHT_WORKSPACE", str(tmp_path / "workspace"))
    names = {}
    for language, code in examples(page):
        if language == "python":
            in_checkout = code.replace("from shapewright import core", "import core").replace(
                "shapewright.core", "core"
            )
            exec(compile(in_checkout, page.name, "exec"), names)
        else:
            for line in code.replace("\\\n", " ").splitlines():
                run(shlex.split(line, comments=True), page)


def run(words, page):
    line = " ".join(words)
    if not words or any(re.search(pattern, line) for pattern in NOT_RUN):
        if words[:1] == ["shapewright"]:
            check_options(words[1:])
        return
    assert words[0] == "shapewright", f"Cannot run {line!r}. Add it to NOT_RUN."
    result = CliRunner().invoke(shapewright, words[1:], catch_exceptions=False)
    assert result.exit_code == 0, f"{line}\n{result.stderr}"
    if page.name == "command-line.md":
        check_fields(words, result.stdout, page)


def check_options(words):
    command = shapewright
    while isinstance(command, click.Group):
        command, words = command.get_command(None, words[0]), words[1:]
    known = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
    assert {word for word in words if word.startswith("--")} <= known


def check_fields(words, printed, page):
    """The reference names every field of the JSON that its examples print or write."""
    if words[1] == "detect":
        printed = Path(words[words.index("--out") + 1]).read_text(encoding="utf-8")
    elif "--json" not in words:
        return
    fields = set()
    json.loads(printed, object_hook=lambda node: fields.update(node) or node)
    values = {"swan", "gecko", "teapot", "coin", "score.template"}
    values |= {"single", "average", "product", "mkl", "gs-mkl", "e2lsh-mkl"}
    # The reference leaves the figures of `evaluate` to the page that defines them.
    text = manual.text(page) + manual.text(manual.ROOT / "docs" / "scores.md") * (words[1] == "evaluate")
    assert fields and not {field for field in fields - values if f"`{field}`" not in text}
