import csv
import io
import json
from dataclasses import replace

import pytest

from benchmarks.faults import late_setting
from core.base.cache import MemoryCache
from core.base.digest import digest
from core.base.errors import ShapewrightError
from core.data.dataset import Dataset
from core.evaluation.scores import evaluate
from core.figures.sweeps import curves_figure
from core.formats.load import load_dataset
from core.pipeline.detect import detect_photos
from core.pipeline.model import load_model
from core.pipeline.settings import Settings
from core.pipeline.train import train
from core.workspace import results, splits, sweep, trial
from core.workspace.axes import parse_axis, points
from core.workspace.records import Run
from core.workspace.requests import Plan
from core.workspace.store import Workspace
from core.workspace.validation import find_for_scoring
from tests.workspace.test_store import add_run, truncate

STAGES = MemoryCache()


@pytest.fixture
def plan(project, entry):
    return Plan(project.id, entry, Settings().values(), points([parse_axis(late_setting(3), Settings())], Settings()))


def test_each_point_equals_a_training_from_nothing_and_reuses_stages(workspace, project, plan, swans):
    sweep.carry_out(workspace, replace(plan, points=plan.points[:1]))
    first = len(list(workspace.root.glob("cache/*")))
    runs = sweep.carry_out(workspace, plan)
    assert len(list(workspace.root.glob("cache/*"))) - first < first
    assert [{key: run.settings[key] for key in run.varied} for run in runs] == list(plan.points)

    split = splits.for_sweep(swans)
    model = train(splits.take(swans, split.train), Settings().updated(plan.points[-1]))
    photos = splits.take(swans, runs[-1].scored_photos).photos
    assert {photo.split for photo in photos} == {"train"}
    assert runs[-1].metrics == evaluate(photos, detect_photos(model, photos, keep_weak=True), model.labels).summary()
    assert list(results.differences(runs[0], runs[-1])) == [results.label_of(key) for key in runs[0].varied]


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"score.shape": 0},
        {"score.template": 1},
        {"outline.snap": False},
        {"verifier.enabled": False},
        {"proposals.count": 3},
    ],
    ids=str,
)
def test_remembered_detections_score_as_fresh_ones(change, swans, sample_test):
    model, photos = train(swans, Settings().updated(change), cache=STAGES), sample_test.photos[:4]
    found, seconds = find_for_scoring(model, "swans", photos)
    fresh = detect_photos(model, photos, keep_weak=True)
    assert digest([(one.boxes, one.scores) for one in found]) == digest([(one.boxes, one.scores) for one in fresh])
    assert evaluate(photos, found, ["swan"]).summary() == evaluate(photos, fresh, ["swan"]).summary()
    assert seconds == find_for_scoring(model, "swans", photos)[1] > 0


def test_an_interrupted_sweep_goes_on_and_one_bad_point_does_not_end_it(workspace, project, plan, monkeypatch):
    def stop_after_one(step, done):
        if project.entries(Run):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sweep.carry_out(workspace, plan, stop_after_one)
    (first,) = project.entries(Run)

    def refuse(*_, **__):
        raise ShapewrightError("No edges.")

    monkeypatch.setattr(trial, "train", refuse)
    runs = sweep.carry_out(workspace, plan)
    assert [run.problem for run in runs] == ["", "No edges.", "No edges."]
    assert results.ranked(runs[::-1])[0] == first
    with pytest.raises(ShapewrightError, match="No edges"):
        sweep.carry_out(workspace, replace(plan, seed=1))
    assert len(project.entries(Run)) == 3

    (row,) = csv.DictReader(io.StringIO(results.csv_text([replace(first, name="=1+1")])))
    assert (row["name"], float(row["ap"])) == ("'=1+1", first.score("ap"))


def test_a_sweep_retrains_a_truncated_run_and_a_truncated_model(workspace, project, plan):
    plan = replace(plan, points=plan.points[:2])
    runs = sweep.carry_out(workspace, plan)
    truncate(project.path(Run, runs[0].id))
    for path in project.folder.glob("models/*"):
        truncate(path)
    again = sweep.carry_out(workspace, plan)
    assert [(run.id, run.metrics) for run in again] == [(run.id, run.metrics) for run in runs]
    assert [load_model(project.model_file(run)).labels for run in again] == [("swan",)] * 2
    assert not project.damaged()


@pytest.mark.parametrize("part", ["train", "val"])
def test_a_sweep_scores_no_copy_of_a_training_photo(workspace, project, swans, part):
    copies = [replace(photo, file_name=f"copy-{photo.file_name}", split=part) for photo in swans.photos[:4]]
    data = Dataset((*swans.photos[:4], *copies, replace(swans.photos[4], split=part)))
    entry = project.add_dataset(data, "Copies")
    (run,) = sweep.carry_out(workspace, Plan(project.id, entry, Settings().values(), ({"modes.variance": 0.9},)))
    scored = {data.photos[place].source for place in run.scored_photos}
    assert scored and scored.isdisjoint(data.photos[place].source for place in splits.for_sweep(data).train)
    assert any("4 validation photos" in note for note in run.notes) == (part == "val")


def test_the_best_run_has_the_least_error_and_of_equals_is_the_fastest(project, entry):
    def run(name, seconds, **scores):
        return replace(add_run(project, entry), name=name, detect_seconds=seconds, metrics={"mean": scores})

    runs = [
        run("slow", 0.3, ap=1.0, outline_f=0.801, count_error=0.2),
        run("fast", 0.1, ap=1.0, outline_f=0.799, count_error=0.2),
        run("counts", 0.2, ap=0.9, outline_f=0.9, count_error=0.0),
        run("old", 0.2, ap=0.5),
    ]
    assert [one.name for one in results.ranked(runs)] == ["fast", "slow", "counts", "old"]
    assert [one.name for one in results.ranked(runs, "count_error")] == ["counts", "fast", "slow", "old"]


def test_runs_and_waiting_jobs_that_name_a_removed_setting_still_work(workspace, project, plan):
    (run,) = sweep.carry_out(workspace, replace(plan, settings=plan.settings | {"gone": 1}, points=plan.points[:1]))
    old = [replace(run, settings=run.settings | {"gone": value}, varied=("gone",)) for value in (1, 2)]
    assert results.settings_of(old[0]) == Settings().updated(plan.points[0])
    assert results.differences(*old) == {"gone": ("1", "2")}
    assert curves_figure(old, "ap", "gone").data[0].x == (1, 2)


@pytest.mark.parametrize("option", ["--out", "--best"])
def test_the_command_keeps_its_input(option, run_cli, tmp_path):
    (labels := tmp_path / "labels.json").write_text("{}")
    assert "overwrite" in run_cli("sweep", labels, "--vary", late_setting(2), option, labels, status=2).stderr
    assert labels.read_text() == "{}"


def test_the_command(run_cli, sample_folder, tmp_path):
    data, table, best = sample_folder / "train.json", tmp_path / "runs.csv", tmp_path / "best.model"
    command = "sweep", data, "--label", "swan", "--workspace", tmp_path / "ws", "--vary"
    assert "Did you mean" in run_cli(*command, "nonsense", status=2).stderr
    assert not (tmp_path / "ws").exists()
    rows = json.loads(run_cli(*command, late_setting(2), "--json", "--out", table, "--best", best).stdout)
    assert len(rows) == 2 and rows[0]["ap"] >= rows[1]["ap"] > 0.5
    assert 0 < rows[0]["mask_ap"] <= 1 and rows[0]["count_error"] >= 0
    assert [row["run"] for row in csv.DictReader(table.open())] == [row["run"] for row in rows]
    (project,) = Workspace(tmp_path / "ws").projects()
    run = project.get(Run, rows[0]["run"])
    assert (load_model(best).settings.values(), run.data.photo_count) == (run.settings, len(load_dataset(data).photos))
    assert rows[0]["run"] in run_cli(*command, late_setting(2)).stdout.splitlines()[1]
