from dataclasses import replace

import cv2
import numpy as np

from core.data.dataset import Annotation, Dataset
from core.data.edits import Edit, apply_edits
from core.data.images import photo_from
from core.formats.export import export
from core.formats.load import load_dataset
from core.workspace import project as projects
from core.workspace.store import Workspace
from tests.labelling.making import DISC, HOLE, badge

GUESSED = Annotation("badge", (50, 50, 190, 190), guess=(DISC, HOLE))


def badges(folder, count):
    cv2.imwrite(str(folder / "badge.png"), badge())
    return Dataset(tuple(photo_from(folder / "badge.png", name=f"{number}.png") for number in range(count)))


def test_guesses_are_kept_and_many_are_folded_into_the_listing(tmp_path, monkeypatch):
    monkeypatch.setattr(projects, "_MAX_EDITED_POINTS", 100)
    project = Workspace(tmp_path / "workspace").named("Badges")
    entry, edited = project.add_dataset(badges(tmp_path, 3), "Badges"), []
    for number in range(3):
        edit = Edit(f"{number}.png", None, GUESSED, unchecked=True)
        entry = project.update_dataset(entry.id, lambda latest, edit=edit: apply_edits(latest, [edit])[0])
        edited.append(len(entry.edits))
    assert edited == [1, 2, 0]
    for photo in project.dataset(entry).photos:
        assert photo.unchecked and not photo.objects[0].polygons and np.array_equal(photo.objects[0].guess[1], HOLE)


def test_a_guess_is_not_exported(tmp_path):
    dataset = Dataset((replace(badges(tmp_path, 1).photos[0], objects=(GUESSED,), labelled=True),))
    export(dataset, "coco", tmp_path / "out")
    (item,) = load_dataset(tmp_path / "out").photos[0].objects
    assert item.box == GUESSED.box and not item.polygons
