"""The manual's links resolve, and its reference pages agree with the code."""

import importlib
import inspect
import re
import tomllib

import click
import pytest

import core
from core.classification import classifier as classify
from core.cli.main import COMMANDS, shapewright
from core.pipeline import model
from core.workspace import records
from tests.docs import manual, settings_page

DOCS = manual.ROOT / "docs"


@pytest.mark.parametrize("page", manual.PAGES, ids=manual.name)
def test_links_and_anchors_resolve(page):
    broken = []
    for _, target in manual.links(page):
        path, _, anchor = target.partition("#")
        file = page.parent / path if path else page
        if "://" not in target and not (file.exists() and (not anchor or anchor in manual.anchors(file))):
            broken.append(target)
    assert not broken


@pytest.mark.parametrize("page", manual.PAGES, ids=manual.name)
def test_named_source_files_exist(page):
    paths = re.findall(r"`((?:core|pages|tests|benchmarks|sample_data)/[\w/.-]*)`", manual.text(page))
    assert not [path for path in paths if not (manual.ROOT / path).exists()]


def test_the_readme_lists_every_page():
    listed = {target for _, target in manual.links(manual.ROOT / "README.md")}
    assert {manual.name(page) for page in DOCS.glob("*.md")} <= listed


def test_the_settings_page_is_current():
    assert manual.text(settings_page.PAGE) == settings_page.render(), "Run: python -m tests.docs.settings_page"


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_section_has_exactly_its_options(name):
    command = shapewright.get_command(None, name)
    commands = command.commands.values() if isinstance(command, click.Group) else [command]
    options = [option for item in commands for option in item.params if isinstance(option, click.Option)]
    section = manual.text(DOCS / "command-line.md").partition(f"\n## {name}\n")[2].partition("\n## ")[0]
    assert set(re.findall(r"--[a-z][a-z-]*", section)) == {
        flag for option in options for flag in (*option.opts, *option.secondary_opts)
    }


@pytest.mark.parametrize("name", core.__all__)
def test_a_public_name_is_documented_with_its_real_parameters(name):
    text, item = manual.text(DOCS / "python-api.md"), getattr(core, name)
    assert re.search(rf"`{name}[`(]", text)
    for listed in re.findall(rf"`{name}\(([^`]*)\)`", text):
        parameters = inspect.signature(item).parameters
        for given in listed.split(", "):
            key, _, default = given.lstrip("*").partition("=")
            assert key in parameters
            assert not default or repr(parameters[key].default) == default


def test_the_architecture_lists_the_layers():
    text = manual.text(DOCS / "architecture.md")
    rows = [[re.findall(r"`(\w+)`", cell) for cell in line.split("|")[1:4]] for line in text.splitlines()]
    contracts = tomllib.loads(manual.text(manual.ROOT / "pyproject.toml"))["tool"]["importlinter"]["contracts"]
    named = {name for row in rows if row for name in row[0]}
    assert {name for layer in contracts[0]["layers"] for name in layer.split(" | ") if name.isidentifier()} <= named


def test_the_changelog_has_this_release_and_its_formats():
    version = tomllib.loads(manual.text(manual.ROOT / "pyproject.toml"))["project"]["version"]
    release = manual.text(manual.ROOT / "CHANGELOG.md").partition(f"## {version}\n")[2].partition("\n## ")[0]
    stated = list(map(int, re.findall(r"\| (\d+) \|", release)))
    assert stated == [model.VERSION, classify.FILE_VERSION, records.VERSION]


@pytest.mark.parametrize(
    ("module", "name", "public"),
    [
        ("pipeline.classify", "classify", "classify"),
        ("pipeline.classify", "train_classifier", "train_classifier"),
        ("pipeline.classify_examples", "load_labelled", "load_class_folders"),
        ("pipeline.classify_examples", "load_unlabelled", "load_to_classify"),
        ("grouping.estimator", "E2LSH", "E2LSH"),
        ("mkl.estimator", "MKLClassifier", "MKLClassifier"),
    ],
)
def test_the_imports_of_the_released_manual_give_the_public_names(module, name, public):
    assert getattr(importlib.import_module(f"core.{module}"), name) is getattr(core, public)
