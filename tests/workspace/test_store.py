import io
import json
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from core.base import storage
from core.base.errors import ShapewrightError
from core.data.dataset import Annotation, Dataset
from core.workspace import archive, records
from core.workspace.archive import export_project, import_project
from core.workspace.listings import content_key
from core.workspace.project import MAX_EDITS
from core.workspace.records import Conflict, DataEntry, ProjectEntry, Run
from core.workspace.store import Workspace


def add_box(place, label):
    def change(dataset):
        photos = list(dataset.photos)
        photos[place] = replace(photos[place], objects=(*photos[place].objects, Annotation(label, (1, 2, 30, 40))))
        return replace(dataset, photos=tuple(photos))

    return change


def add_run(project, entry, small=0):
    run = Run(
        name="First", data=entry, settings={"a": 1}, seed=3, versions={}, metrics={"mean": {"ap": 0.5}},
        scored_on="test", scored_photos=(6,), train_seconds=1, detect_seconds=0.1,
    )  # fmt: skip
    return project.add_run(run, model_file(small))


def model_file(small):
    storage.dump([np.full(3, small), np.arange(50_000.0), np.zeros(3)], file := io.BytesIO(), kind="model", version=1)
    return file.getvalue()


def exported(project):
    export_project(project, file := io.BytesIO())
    return file


def repacked(file, change):
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(result := io.BytesIO(), "w") as new:
        for name, data in change({name: old.read(name) for name in old.namelist()}).items():
            new.writestr(name, data)
    return result


def test_only_scratch_files_are_linked_so_an_edit_of_the_users_own_changes_nothing(tmp_path, project, swans):
    copies = []
    for photo, folder in zip(swans.photos, ["own", "own", "scratch", "scratch"], strict=False):
        (tmp_path / folder).mkdir(exist_ok=True)
        copies.append(replace(photo, source=shutil.copy(photo.source, tmp_path / folder / photo.source.name)))
    project.add_dataset(Dataset(tuple(copies[:1])), "First")
    stored = project.dataset(project.add_dataset(Dataset(tuple(copies)), "Swans", scratch=tmp_path / "scratch")).photos
    assert [a.source.samefile(b.source) for a, b in zip(stored, copies, strict=True)] == [False, False, True, True]
    copies[1].source.write_bytes(b"edited")
    shutil.rmtree(tmp_path / "scratch")
    assert [p.source.read_bytes() for p in stored] == [p.source.read_bytes() for p in swans.photos[:4]]


def test_a_data_set_outlives_its_source_and_a_move_of_the_workspace(tmp_path, workspace, project, swans):
    (tmp_path / "upload").mkdir()
    copies = [replace(p, source=shutil.copy(p.source, tmp_path / "upload" / p.source.name)) for p in swans.photos]
    project.add_dataset(Dataset(tuple(copies)), "Swans")
    shutil.rmtree(tmp_path / "upload")
    (reopened,) = Workspace(workspace.root.rename(tmp_path / "moved")).projects()
    for old, new in zip(swans.photos, reopened.dataset(reopened.entries(DataEntry)[0]).photos, strict=True):
        assert new.source.read_bytes() == old.source.read_bytes()
        assert (new.file_name, new.width, new.height, new.split) == (old.file_name, old.width, old.height, old.split)
        assert [item.box for item in new.objects] == [item.box for item in old.objects]
        np.testing.assert_array_equal(new.objects[0].polygons[0], old.objects[0].polygons[0])


def test_the_same_data_is_stored_once_and_names_stay_distinct(workspace, project, entry, swans):
    assert project.add_dataset(swans, "Again") == entry
    assert project.add_dataset(Dataset(swans.photos[:2]), "Swans").name == "Swans (2)"
    assert len(list((project.folder / "photos").iterdir())) == len(swans.photos)
    assert workspace.create("Birds").entry.name == "Birds (2)"
    assert workspace.named("Birds") == project


def test_names_and_ids_never_become_paths(workspace):
    assert workspace.create("../../a/b").folder.parent == workspace.root / "projects"
    for bad in ("../x", "", "/etc"):
        with pytest.raises(ShapewrightError, match="not the id"):
            workspace.project(bad)
    with pytest.raises(ShapewrightError, match="name"):
        workspace.create("  ")


def test_simultaneous_edits_all_count(project, entry):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: project.update_dataset(entry.id, add_box(n % 2, f"box {n}")), range(24)))
    assert set(project.dataset(project.get(DataEntry, entry.id)).labels) == {"swan", *(f"box {n}" for n in range(24))}


def test_an_edit_leaves_the_listing_alone_until_there_are_many(project, swans):
    entry = project.add_dataset(Dataset(swans.photos[:1] * (MAX_EDITS + 1)), "Many")
    edited = project.update_dataset(entry.id, add_box(5, "new"))
    assert (edited.listing, list(edited.edits)) == (entry.listing, ["5"])
    marked = project.update_dataset(entry.id, lambda d: Dataset(tuple(replace(p, split="val") for p in d.photos)))
    assert not marked.edits
    assert project.dataset(marked).photos[5].objects[-1].label == "new"
    assert {photo.split for photo in project.dataset(marked).photos} == {"val"}


def test_the_second_of_two_renames_is_refused_but_other_fields_merge(project):
    seen = project.entry
    project.change(seen, name="Mine")
    with pytest.raises(Conflict, match="Someone else"):
        project.change(seen, name="Yours")
    project.change(seen, notes="Hello")
    assert (project.entry.name, project.entry.notes) == ("Mine", "Hello")


def test_models_share_their_large_arrays(project, entry):
    runs = [add_run(project, entry, small) for small in range(5)]
    assert sum(path.stat().st_size for path in project.folder.glob("models/*")) < 1.1 * len(model_file(0))
    project.empty_bin([project.change(runs[0], deleted=True)])
    assert [project.model_file(run).read() for run in runs[1:]] == [model_file(small) for small in range(1, 5)]


def test_deleting_can_be_undone(workspace, project, entry):
    run = add_run(project, entry)
    binned = [project.change(thing, deleted=True) for thing in (run, entry, project.entry)]
    assert not (workspace.projects() or project.entries(Run) or project.entries(DataEntry))
    project.change(binned.pop(), deleted=False)
    with pytest.raises(Conflict, match="bin"):
        project.update_dataset(entry.id, add_box(0, "lost"))
    for thing in binned:
        project.change(thing, deleted=False)
    assert (workspace.projects(), project.entries(Run), project.entries(DataEntry)) == ([project], [run], [entry])


def test_dropping_photos_leaves_the_earlier_version_in_the_bin(project, entry, swans):
    assert project.update_dataset(entry.id, lambda data: Dataset(data.photos[:2])).photo_count == 2
    assert len(project.dataset(project.entries(DataEntry, deleted=True)[0]).photos) == len(swans.photos)


def test_emptying_the_bin_spares_what_a_run_needs_and_what_was_restored(workspace, project, entry, swans):
    run = add_run(project, entry)
    project.empty_bin([project.change(entry, deleted=True), run])
    assert not project.entries(DataEntry, deleted=True)
    assert all(photo.source.exists() for photo in project.dataset(project.get(Run, run.id).data).photos)
    project.empty_bin([project.change(run, deleted=True)])
    assert not list(project.folder.glob("*/*"))

    workspace.remove_for_good(project)
    assert project.folder.exists()
    project.change(project.entry, deleted=True)
    workspace.remove_for_good(project)
    assert not list(workspace.root.glob("projects/*"))
    with pytest.raises(ShapewrightError, match="removed"):
        project.add_dataset(swans, "Late")


def test_a_damaged_record_hides_only_itself_and_its_files_are_kept(project, entry, swans):
    other = project.add_dataset(Dataset(swans.photos[:1]), "Other")
    project.path(DataEntry, entry.id).write_bytes(b"torn")
    assert (project.entries(DataEntry), project.damaged()) == ([other], [project.path(DataEntry, entry.id)])
    with pytest.raises(ShapewrightError, match="damaged"):
        project.empty_bin([])
    assert len(list((project.folder / "photos").iterdir())) == len(swans.photos)
    project.empty_bin([], project.damaged())
    assert (project.entries(DataEntry), len(list((project.folder / "photos").iterdir()))) == ([other], 1)


def truncate(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def test_a_project_with_a_truncated_record_opens_whole_and_says_so(workspace, project, entry):
    truncate(project.path(ProjectEntry, project.id))
    assert workspace.projects() == [project]
    assert "damaged" in project.entry.notes and project.entries(DataEntry) == [entry]
    assert import_project(workspace, exported(project)).entries(DataEntry) == [entry]
    project.change(project.entry, name="Birds")
    assert records.load(ProjectEntry, project.path(ProjectEntry, project.id)).name == "Birds"


def test_a_truncated_model_is_never_handed_out_and_spoils_no_export(workspace, project, entry):
    whole, spoilt, torn = (add_run(project, entry, small) for small in range(3))
    truncate(project.folder / "models" / f"{spoilt.model[0]}.part")
    truncate(project.path(Run, torn.id))
    with pytest.raises(ShapewrightError, match="damaged"):
        project.model_file(spoilt)
    with pytest.warns(UserWarning, match="left out"):
        copy = import_project(workspace, exported(project))
    assert copy.entries(Run) == [whole]
    assert torn.id in copy.entry.notes and spoilt.name in copy.entry.notes


def test_adding_data_again_repairs_its_truncated_listing(project, entry, swans):
    truncate(project.listing_path(entry.listing))
    assert len(project.dataset(project.add_dataset(swans, "Again")).photos) == len(swans.photos)


def test_a_project_in_the_bin_takes_no_change(workspace, project, entry, swans):
    workspace.move_to_bin(project)
    for change in (
        lambda: project.add_dataset(Dataset(swans.photos[:1]), "Late"),
        lambda: project.update_dataset(entry.id, add_box(0, "late")),
        lambda: project.change(entry, deleted=True),
        lambda: project.change(project.entry, name="Late"),
        lambda: add_run(project, entry),
    ):
        with pytest.raises(ShapewrightError, match="in the bin"):
            change()
    assert (project.entries(DataEntry), project.entries(Run)) == ([entry], [])


def test_renaming_and_restoring_never_make_two_of_one_name(workspace, project, entry, swans):
    assert workspace.create("Fish").change(workspace.named("Fish").entry, name="Birds").name == "Birds (2)"
    workspace.move_to_bin(project)
    workspace.create("Birds")
    assert project.change(project.entry, deleted=False).name == "Birds (3)"
    assert project.change(project.add_dataset(Dataset(swans.photos[:1]), "One"), name="Swans").name == "Swans (2)"


def test_the_command_line_does_not_choose_between_two_projects_of_one_name(workspace, project):
    twin = workspace.create("Twin")
    records.write(replace(twin.entry, name="Birds"), twin.path(ProjectEntry, twin.id))
    with pytest.raises(ShapewrightError, match="2 projects are called"):
        workspace.named("Birds")


def test_a_change_of_the_declared_classes_alone_is_stored(project, entry):
    changed = project.update_dataset(entry.id, lambda data: replace(data, classes={"duck": 7}))
    assert project.dataset(changed).classes == {"duck": 7}


def test_export_and_import_give_an_equal_new_project(workspace, project, entry, swans):
    entry = project.update_dataset(entry.id, add_box(1, "duck"))
    run = add_run(project, entry)
    project.change(project.add_dataset(Dataset(swans.photos[:1]), "Binned"), deleted=True)
    copy = import_project(workspace, exported(project))
    assert (copy.entry.name, copy.entry.id) == ("Birds (2)", copy.id)
    assert (copy.entries(DataEntry), copy.entries(Run), copy.entries(DataEntry, deleted=True)) == ([entry], [run], [])
    assert content_key(copy.dataset(entry)) == content_key(project.dataset(entry))
    assert copy.model_file(run).read() == model_file(0)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda file: io.BytesIO(file.getvalue()[:-200]),
        lambda file: repacked(file, lambda files: {"notes.txt": b"hello"}),
        lambda file: repacked(file, lambda files: {n: d for n, d in files.items() if not n.startswith("models")}),
        lambda file: repacked(file, lambda files: {n: d + b"!" * n.startswith("photos") for n, d in files.items()}),
    ],
    ids=["cut short", "another zip", "model missing", "photo swapped"],
)
def test_a_bad_import_is_refused_and_leaves_nothing(workspace, project, entry, spoil):
    add_run(project, entry)
    with pytest.raises(ShapewrightError, match="damaged or is not"):
        import_project(workspace, spoil(exported(project)))
    assert list(workspace.root.glob("projects/*")) == [project.folder]


def test_an_import_writes_only_its_own_files_and_knows_its_limit(workspace, project, entry, monkeypatch):
    import_project(workspace, repacked(exported(project), lambda files: files | {"../../stray.txt": b"x"}))
    assert not list(workspace.root.parent.rglob("stray.txt"))
    monkeypatch.setattr(archive, "MAX_FILES", 3)
    with pytest.raises(ShapewrightError, match="at most"):
        import_project(workspace, exported(project))


def test_old_records_are_migrated_and_newer_workspaces_refused(workspace, project, monkeypatch):
    monkeypatch.setattr(records, "VERSION", 2)
    monkeypatch.setitem(records.MIGRATIONS, "ProjectEntry", {1: lambda tree: tree | {"notes": "migrated"}})
    assert records.load(ProjectEntry, project.folder / "project.zip").notes == "migrated"
    (workspace.root / "workspace.json").write_text(json.dumps({"version": 3}))
    with pytest.raises(ShapewrightError, match="newer"):
        Workspace(workspace.root)


def test_a_folder_with_a_cache_of_its_own_is_not_taken_over(tmp_path):
    (tmp_path / "cache").mkdir()
    with pytest.raises(ShapewrightError, match="folder of its own"):
        Workspace(tmp_path)
