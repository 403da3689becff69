"""Seven real exports read alike, and 5,000 annotated photos imported by Python, command line and app."""

import json
import shutil
import tempfile
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

from .import_job import KINDS
from .processes import measured
from .report import Cell, Plot, Table
from .serving import running_app

PHOTOS = 5000
EXPORTS = {
    "COCO (CVAT's)": "coco_format_v1",
    "COCO (converted)": "coco_format_v2",
    "Pascal VOC": "pascalvoc_format",
    "YOLO": "yolo_format",
    "LabelMe": "labelme_format",
    "CVAT XML": "cvat_format",
    "Open Images CSV": "openimages_format",
}
_JOB = "benchmarks.import_job"


def run(data: Path) -> list[Table]:
    voc100 = data / "formats" / "voc100"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measured(_JOB, "grow", voc100, folder, str(PHOTOS))
        return [_imports(folder), _in_the_app(folder), _agreement(voc100)]


def _agreement(voc100: Path) -> Table:
    def inspect(*sources: Path) -> tuple[list[tuple[str, str, list[float]]], int]:
        report = json.loads(measured("core", "inspect", *sources, "--json")[0].splitlines()[-1])
        rows = [(image["file_name"], item) for image in report["images"] for item in image["objects"]]
        corners = [(name, item["label"], *item["bbox"]) for name, item in rows]
        return [(name, label, [x, y, x + w, y + h]) for name, label, x, y, w, h in corners], len(report["problems"])

    found = {title: inspect(voc100 / "images", voc100 / folder) for title, folder in EXPORTS.items()}
    found["All seven in one folder"] = inspect(voc100)
    rows: list[list[Cell]] = []
    for title, (boxes, problems) in found.items():
        gaps = [
            min(
                max(abs(a - b) for a, b in zip(box, other[2], strict=True))
                for other in boxes
                if other[:2] == (name, label)
            )
            for name, label, box in found["Pascal VOC"][0]
        ]
        rows.append([title, len(boxes), f"{max(gaps):.2f}", problems])
    method = (
        "`inspect --json` on the same 100 Pascal VOC photos with each export. The gap is the largest difference of "
        "any side of any box from the box of the same class in the VOC export."
    )
    return Table("One data set in seven exports", method, ["Export", "Boxes", "Gap, pixels", "Problems"], rows)


def _imports(folder: Path) -> Table:
    rows: list[list[Cell]] = []
    for kind in KINDS:
        boxes, seconds, megabytes = measured(_JOB, "shapewright", kind, folder)
        peer: list[Cell] = [None, None]
        if find_spec("supervision"):
            theirs, *figures = measured(_JOB, "supervision", kind, folder)
            assert theirs.split()[-1] == boxes.strip(), "The two readers disagree."
            peer = [*figures]
        rows.append([f"{kind.upper()}, Python", seconds, peer[0], megabytes, peer[1]])
    for title, sources in {"VOC, `inspect`": ("images", "voc"), "COCO in a zip, `inspect`": ("set.zip",)}.items():
        _, seconds, megabytes = measured("core", "inspect", *(folder / source for source in sources), "--json")
        rows.append([title, seconds, None, megabytes, None])
    method = (
        f"The 100 VOC photos repeated as {PHOTOS:,} distinct files with {int(boxes):,} boxes. Whole processes, imports "
        "included, with the files in the system's cache. Shapewright also checks that every photo is whole and reads "
        "its size and rotation. The targets are 30 s and 1,000 MB."
    )
    columns = ["Job", "Shapewright, s", "supervision, s", "Shapewright, MB", "supervision, MB"]
    return Table(f"Importing {PHOTOS:,} photos", method, columns, rows, Plot("Job", columns[1:3], "s"))


def _in_the_app(folder: Path) -> Table:
    from playwright.sync_api import sync_playwright

    with running_app(folder / "workspace") as app, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(base_url=app.url)
        page.set_default_timeout(300_000)

        def timed(action: Callable[[], Any], selector: str, text: str) -> float:
            """Until an element with the text is on the page. Playwright's own waiting looks too seldom."""
            started = perf_counter()
            action()
            while not page.locator(selector, has_text=text).count():
                if perf_counter() - started > 300:
                    raise TimeoutError(text)
                page.wait_for_timeout(10)
            return perf_counter() - started

        page.goto("/data")
        page.locator(".tile").first.wait_for()
        chooser, turn = page.locator("input[type=file]").first, page.get_by_role("button", name="Next page")
        peak = app.watch_memory()
        upload = timed(lambda: chooser.set_input_files(folder / "set.zip"), ".tile", "00000.jpg")
        pages = [timed(lambda: turn.dispatch_event("click"), ".tile", f"{24 * n:05}.jpg") for n in range(1, 6)]
        page.locator(".tile").first.click()
        page.locator(".canvas .box").first.wait_for(state="attached")
        steps = [timed(lambda: page.keyboard.press("ArrowRight"), ".name", f"{120 + n:05}.jpg") for n in range(1, 6)]
        page.locator(".canvas .box").first.click(force=True)
        edits = [timed(lambda: page.keyboard.press("Shift+ArrowLeft"), ".saved", "Saved") for _ in range(5)]
    rows: list[list[Cell]] = [
        ["Upload the zip, store it in the project, show the gallery", upload, peak()],
        ["Turn to a new page of the gallery", median(pages), None],
        ["Go to the next photo in the editor", median(steps), None],
        ["Store a moved box", median(edits), None],
    ]
    method = (
        "The same photos on the Data page, in Chromium on the same machine. The server has just started, and is "
        "learning the bundled samples meanwhile. Repeated steps give the median of five."
    )
    return Table(f"{PHOTOS:,} photos in the app", method, ["Step", "Seconds", "Server's peak, MB"], rows)
