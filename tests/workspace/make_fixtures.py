"""Makes the fixtures of the current stored format: `python -m tests.workspace.make_fixtures`.

Once a format is released its fixtures are never made again, since they stand for users' files.
"""

import json
import shutil
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

from benchmarks.faults import few_swans
from core.classification.classifier import ClassifySettings, save_classifier, train_classifier
from core.classification.study import kinds_sample
from core.data.dataset import Dataset
from core.pipeline.settings import Settings
from core.workspace.records import VERSION
from core.workspace.requests import Plan
from core.workspace.store import Workspace
from core.workspace.sweep import carry_out

FOLDER = Path(__file__).parent / "fixtures" / f"version-{VERSION}"
# Few of everything keeps the files small. Both kinds of proposal, so that every part of a model is stored.
SMALL = {
    "verifier.negatives": 20, "refinement.points": 40, "windows.size": 64, "codebook.types": 20, "parts.count": 20,
    "proposals.source": "both",
}  # fmt: skip


def make(root):
    workspace = Workspace(root)
    project = workspace.create("Swans")
    project.change(project.entry, notes="Made by an early release.")
    entry = project.add_dataset(few_swans(3, 1), "Four swans")
    entry = project.update_dataset(
        entry.id, lambda data: Dataset((replace(data.photos[0], split=""), *data.photos[1:]))
    )
    (run,) = carry_out(workspace, Plan(project.id, entry, Settings().updated(SMALL).values(), seed=7))
    project.change(project.add_dataset(few_swans(1, 0), "In the bin"), deleted=True)

    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    with zipfile.ZipFile(FOLDER / "workspace.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in [root / "workspace.json", *sorted(project.files(with_bin=True))]:
            archive.write(path, path.relative_to(root))
    (FOLDER / "swan.model").write_bytes(project.model_file(run).read())
    expected = {"settings": SMALL, "metrics": run.metrics}
    (FOLDER / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


def make_classifier():
    examples = kinds_sample()
    settings = ClassifySettings().updated({"descriptors.size": 48, "descriptors.words": 4, "mkl.tune": False})
    few = examples.take(range(0, len(examples), 10))
    save_classifier(train_classifier(few, settings, seed=7)[0], FOLDER / "habitats.model")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        make(Path(folder))
    make_classifier()
