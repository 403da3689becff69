"""A visitor who does whatever each page offers, in a seeded random order, and checks the app after every step.

Untried controls and options come first, so a long walk reaches them all:

    WANDER_STEPS=150 WANDER_SEED=7 pytest tests/browser/test_wandering.py -k Modes
"""

import os
import random
import re
import shutil
from collections import Counter
from contextlib import suppress
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.faults import few_swans
from core.formats.export import write_zip
from core.formats.samples import SAMPLE_DATA
from core.workspace.roles import read_keys
from core.workspace.store import Workspace
from pages.ui.navigation import names
from tests.browser import screen
from tests.browser.serving import running_app
from tests.inputs.mirror import mirror

STEPS, SEED = int(os.environ.get("WANDER_STEPS", 6)), os.environ.get("WANDER_SEED", "0")
# Signing out is a step of its own. The others would fetch pretrained networks.
LEFT_ALONE = re.compile("Sign out|dinov2|neural|pretrained", re.IGNORECASE)
UPLOADS = "[class*=st-key-remove-]"
# Sentences that tell the time, or follow a job that is running.
UNSTEADY = re.compile(r"\d\s(ms|s|min)\b|\bago\b|background|Cancelled|on this server")


@pytest.fixture(scope="module")
def app(browser, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("wandering"))
    workspace.create("Bystander").add_dataset(few_swans(), "Bystander's swans")
    with pytest.MonkeyPatch.context() as patch, mirror(patch):
        patch.setenv("HF_HUB_OFFLINE", "1")
        with running_app(workspace.root, "--share") as running:
            yield running


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Something for every uploader, and for each of them something that is damaged or of the wrong kind."""
    folder = tmp_path_factory.mktemp("files")
    for kind in ("egg", "leaf"):
        (folder / "classes" / kind).mkdir(parents=True)
        for path in sorted(SAMPLE_DATA.glob(f"kinds/wood/{kind}*"))[:5]:
            shutil.copy(path, folder / "classes" / kind)
    shutil.make_archive(str(folder / "classes"), "zip", folder / "classes")
    with (folder / "swans.zip").open("wb") as file:
        write_zip(few_swans().photos, "coco", file, with_photos=True)
    good = [*sorted(folder.glob("*.zip")), few_swans().photos[0].source, SAMPLE_DATA / "shapes" / "koi.tps"]
    for path in good[1:]:
        (folder / f"cut-{path.name}").write_bytes(path.read_bytes()[:300])
    return good + sorted(folder.glob("cut-*"))


class Walk:
    def __init__(self, tab, app, name, files):
        self.tab, self.app, self.name, self.files = tab, app, name, files
        self.workspace, self.rng = Workspace(app.workspace), random.Random(f"{SEED} {name}")
        self.tried, self.role = Counter(), "editor"
        self.plain = True  # Nothing but the link and the listed uploads bears on the page: no other click has.

    def step(self):
        tab = self.tab
        link, stored = self.link(), self.stored()
        usable = [c for c in screen.controls(tab) if c.usable and not LEFT_ALONE.search(f"{c.name} {c.key}")]
        shared = [c for c in usable if c.key.startswith(("picker-Data", "control-present"))]  # Every page has these.
        own = [c for c in usable if c not in shared]
        if self.rng.random() < 0.3 or not own:
            moves = [self.back, self.reload, self.leave_and_return, self.sign_out]
            chosen = self.untried([*moves, *shared], lambda each: each if each in moves else each.name)
        else:
            kind = self.untried(sorted({c.kind for c in own}), str)
            chosen = self.untried([c for c in own if c.kind == kind], lambda c: (kind, c.name))
        control = chosen if isinstance(chosen, screen.Control) else None
        print(tab.url, "·", f"{control.kind} {control.name!r}" if control else chosen.__name__)
        self.operate(control) if control else chosen()
        assert not tab.settle().faults()
        self.check_controls(control, link)
        self.check_stored(control, link, stored)
        if not tab.title().startswith("Shapewright" if self.name == "Home" else self.name):
            self.dismiss().go(self.name)

    def untried(self, choices, name):
        """One of those that have been tried least."""
        choice = min(choices, key=lambda choice: (self.tried[name(choice)], self.rng.random()))
        self.tried[name(choice)] += 1
        return choice

    def dismiss(self):
        """Close any list, tooltip or pop-over that lies over the page."""
        self.tab.mouse.move(0, 0)
        self.tab.keyboard.press("Escape")
        return self.tab

    def operate(self, control):
        tab, element, chosen = self.tab, control.element, None
        tab.mouse.move(0, 0)
        if control.kind in ("slider", "number"):
            value, low, high = element.evaluate("e => [e.value, e.min, e.max].map(Number)")
            element.press("ArrowUp" if value <= low or (value < high and self.rng.random() < 0.5) else "ArrowDown")
            if control.kind == "number":
                element.press("Enter")
        elif control.kind in ("list", "several"):
            element.click()
            options = tab.get_by_role("option")
            expect(options.first).to_be_visible()
            texts = [text for text in options.all_inner_texts() if not re.match("Select (all|\\d)", text)]
            text = self.untried(texts, lambda text: (control.name, text))
            print("   ", text)
            options.filter(has=tab.get_by_text(text, exact=True)).first.click()
            chosen = text if control.kind == "list" else None
            if control.kind == "several":
                self.dismiss()
        elif control.kind == "switch":
            element.press("Space")
            chosen = {"true": "false", "false": "true"}[control.value]
        elif control.kind == "text":
            element.fill(self.rng.choice(["Pond", "**<b>x</b>", "../é"]))
            element.press("Tab")
        elif control.kind == "upload":
            file = self.untried(self.files, lambda file: (control.name, file.name))
            print("   ", file.name)
            with tab.expect_response(re.compile("upload_file")):
                element.set_input_files(file)
        elif control.kind == "download":
            with tab.expect_download() as download:
                element.click()
            assert download.value.path().stat().st_size
        else:
            element.click()
            chosen = "true" if control.kind == "option" else None
        if chosen and control.key:
            shown = {(c.kind, c.name, c.key): c.value for c in screen.controls(tab.settle())}
            assert shown.get((control.kind, control.name, control.key), chosen) == chosen
        if control.kind not in ("fold", "text"):
            self.dismiss()
        if control.kind == "upload":
            self.plain &= bool(tab.settle().locator(UPLOADS).count())
        else:
            self.plain &= bool(control.key) or control.kind in ("fold", "download", "remove") or "Reset" in control.name
        if control.kind == "remove":
            self.check_link_restores_the_page()

    def back(self):
        """Back shows what a visit to that address would, and Forward returns to this one."""
        address = self.tab.url
        if self.tab.evaluate("navigation.canGoBack"):
            self.dismiss().go_back()
            if self.tab.settle().get_by_role("textbox", name="Access key").count() == 0:
                self.check_link_restores_the_page()
            if self.rng.random() < 0.5 and self.tab.evaluate("navigation.canGoForward"):
                self.tab.go_forward()
                assert self.tab.settle().url == address

    def reload(self):
        seen, shareable = self.seen(self.tab), self.shareable()
        self.tab.reload()
        assert self.seen(self.tab) == seen or not shareable
        self.plain = True

    def leave_and_return(self):
        held = self.tab.locator(UPLOADS)
        seen, files = self.seen(self.tab), held.count()
        self.dismiss().go("Tour" if self.name == "Projects" else "Projects").go(self.name)
        assert held.count() == files
        assert not self.plain or self.seen(self.tab) == seen

    def sign_out(self):
        """Sign in again, in either role, and return to the same data."""
        tab, data = self.dismiss(), {key: value for key, value in self.link().items() if key in ("project", "data")}
        if tab.get_by_role("button", name="Sign out").count():
            self.role, self.plain = self.rng.choice(["editor", "viewer"]), True
            tab.sign_out().sign_in(read_keys(self.app.workspace)[self.role]).go(self.name)
            assert not tab.locator(UPLOADS).count()
            assert not {c.key for c in screen.controls(tab) if c.kind != "list"} & set(map(spelt, self.link()))
            tab.open(f"{self.name.lower()}?{'&'.join(map('='.join, data.items()))}")

    def link(self):
        return dict(parse_qsl(urlsplit(self.tab.url).query, keep_blank_values=True))

    def stored(self):
        """Each project's files. Jobs are stopped first, since they would go on writing."""
        jobs = self.workspace.jobs
        jobs.cancel(*(job.id for job in jobs.all() if job.active))
        folders = (self.app.workspace / "projects").iterdir()
        return {f.name: {path: path.read_bytes() for path in f.rglob("*.zip")} for f in folders if f.is_dir()}

    def shareable(self):
        return self.plain and not self.tab.settle().locator(UPLOADS).count()

    def seen(self, tab):
        shown = [f"{c.name}: {c.value}" for c in screen.controls(tab.settle()) if c.key]
        return shown + [text for text in screen.result(tab) if not UNSTEADY.search(text)]

    def check_controls(self, operated, earlier):
        """Numbers and switches show what the link says, and none enters or leaves the link untouched."""
        link = self.link()
        for control in screen.controls(self.tab):
            key = next((key for key in link | earlier if re.fullmatch(f"{spelt(key)}(-\\d+)?", control.key)), None)
            if key is None or control.kind not in ("slider", "number", "switch"):
                continue
            if operated and operated.kind in ("slider", "number", "switch", "fold", "download"):
                assert control.key == operated.key or link.get(key) == earlier.get(key), key
            if key in link and control.kind == "switch":
                assert control.value == link[key], key
            elif key in link:
                with suppress(ValueError):  # Some sliders show words, and a range has two numbers.
                    assert float(control.value) == pytest.approx(float(link[key]), rel=1e-5), key

    def check_stored(self, operated, earlier, before):
        """Only an editor's button or upload changes what is stored, and only in the project that it was meant for."""
        after = self.stored()
        changed = {id for id in before if before[id] != after.get(id)}
        if self.role == "viewer" or not operated or operated.key:
            assert after == before
        elif "project" in earlier and not re.search("Restore|for good|Empty", operated.name):
            assert changed <= {earlier["project"]}
        assert len(changed) <= 1

    def check_link_restores_the_page(self):
        if self.shareable():
            other = self.tab.beside(self.tab.url.removeprefix(f"{self.app.url}/"))
            assert self.seen(self.tab) == self.seen(other)
            other.close()


def spelt(key):
    return re.sub(r"[^\w-]", "-", f"control:{key}", flags=re.ASCII)


@pytest.mark.parametrize("name", names())
def test_wandering_breaks_nothing(app, files, visit, name):
    project = Workspace(app.workspace).create(f"Walk on {name}")
    data = project.add_dataset(few_swans(6, 2), "Swans")
    key = read_keys(app.workspace)["editor"]
    walk = Walk(visit(f"{name.lower()}?project={project.id}&data={data.id}&key={key}", on=app), app, name, files)
    for _ in range(STEPS):
        walk.step()
    walk.check_link_restores_the_page()
