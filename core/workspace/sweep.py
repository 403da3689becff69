"""Carries out a plan. Each run is stored as it arrives, so an interrupted sweep goes on from where it stopped."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ..base.digest import digest
from ..base.errors import ShapewrightError
from ..base.progress import Progress, quiet, within
from ..data.dataset import Dataset
from ..pipeline.settings import Settings
from . import splits
from .cache import LayeredCache
from .cluster import attempt_on_cluster
from .project import Project
from .records import Run
from .requests import Plan
from .results import current_values, describe
from .store import Workspace
from .trial import Outcome, TrainingTrial, attempt
from .versions import versions


def carry_out(workspace: Workspace, plan: Plan, progress: Progress = quiet) -> list[Run]:
    """Return the plan's runs in the order of its points, training only those that are not stored whole."""
    project = workspace.project(plan.project)
    project.require_open()
    dataset = project.dataset(plan.data)
    split = splits.for_sweep(dataset) if plan.points else splits.for_run(dataset)
    points = plan.points or ({},)
    ids = [digest(plan.id, place)[:12] for place in range(len(points))]
    runs = {id: run for id in ids if (run := _reusable(project, id))}
    missing = [place for place, id in enumerate(ids) if id not in runs]
    trials = [
        TrainingTrial(current_values(plan.settings) | points[place], plan.seed, plan.labels, split) for place in missing
    ]
    if plan.cluster and trials:
        outcomes = attempt_on_cluster(trials, dataset, plan.cluster, progress)
    else:
        outcomes = _attempt_here(trials, dataset, workspace, progress)

    # Failures wait for a success: if every point fails, the fault is in the data, and there is nothing to keep.
    failed: list[Run] = []
    for number, outcome, model_file in outcomes:
        place = missing[number]
        run = _record(plan, ids[place], points[place], trials[number], outcome)
        if run.problem:
            failed.append(run)
        else:
            runs[run.id] = project.add_run(run, model_file)
    if not runs:
        raise ShapewrightError(failed[0].problem)
    for run in failed:
        runs[run.id] = project.add_run(run)
    return [runs[id] for id in ids]


def _reusable(project: Project, id: str) -> Run | None:
    """Return the stored run, out of the bin, unless it failed or its record or model is damaged."""
    with suppress(ShapewrightError):
        run = project.get(Run, id)
        if not run.problem:
            project.model_file(run)
            return project.change(run, deleted=False) if run.deleted else run
    return None


def _attempt_here(
    trials: Sequence[TrainingTrial], dataset: Dataset, workspace: Workspace, progress: Progress
) -> Iterator[tuple[int, Outcome, bytes]]:
    """Run the trials one after another, so that each reuses the stages of the last. Each uses all the cores."""
    cache = LayeredCache(workspace.cache)
    for number, trial in enumerate(trials):
        share = within(progress, number / len(trials), (number + 1) / len(trials))
        report = _named(share, f"Point {number + 1} of {len(trials)}") if len(trials) > 1 else share
        yield number, *attempt(trial, dataset, cache, report)


def _named(progress: Progress, step: str) -> Progress:
    return lambda _, done: progress(step, done)


def _record(plan: Plan, id: str, point: Mapping[str, Any], trial: TrainingTrial, outcome: Outcome) -> Run:
    name = describe(point or Settings().updated(trial.settings).changed()) or "Default settings"
    notes = [*outcome.metrics.get("notes", ()), trial.split.note]
    return Run(
        id=id,
        name=f"{name} ({', '.join(plan.labels)} only)" if plan.labels else name,
        data=plan.data,
        settings=trial.settings,
        seed=plan.seed,
        versions=versions(),
        metrics=outcome.metrics | {"notes": notes} if trial.split.note else outcome.metrics,
        scored_on=trial.split.name,
        scored_photos=trial.split.score,
        train_seconds=outcome.train_seconds,
        detect_seconds=outcome.detect_seconds,
        problem=outcome.problem,
        author=plan.author,
        sweep=plan.id if plan.points else "",
        varied=tuple(point),
    )
