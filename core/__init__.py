"""Shapewright's computation, and its Python API. Nothing here imports Streamlit."""

import importlib
from typing import Any

# Imported on first use, so that a command pays only for the libraries that it needs.
_API = {
    "base.cache": ("MemoryCache",),
    "base.errors": ("ShapewrightError",),
    "data.dataset": ("Annotation", "Dataset", "Photo"),
    "data.detections": ("Detections",),
    "data.found": ("with_detections",),
    "data.images": ("load_photo",),
    "data.split": ("split_dataset",),
    "deformation.estimators": ("PCA", "KernelPCA"),
    "deformation.modes": ("fit_modes",),
    "deformation.sample": ("prepare_shapes", "ShapeSettings"),
    "deformation.scoreboard": ("compare_modes",),
    "deformation.settings": ("ModeSettings",),
    "evaluation.scores": ("evaluate",),
    "formats.export": ("export",),
    "formats.load": ("load_dataset",),
    "formats.samples": ("load_sample", "SAMPLE_DATA"),
    "formats.shapes.load": ("load_shapes",),
    "grouping.estimator": ("E2LSH",),
    "mkl.estimator": ("MKLClassifier",),
    "classification.classifier": (
        "ClassifySettings",
        "classify",
        "load_classifier",
        "save_classifier",
        "train_classifier",
    ),
    "classification.examples": ("load_class_folders", "load_to_classify"),
    "pipeline.detect": ("detect", "detect_photos"),
    "pipeline.model": ("Model", "load_model", "save_model"),
    "pipeline.settings": ("Settings",),
    "pipeline.stages": ("Stages",),
    "pipeline.train": ("train",),
}
# Names that are clear in their own module, and would not be among all the others.
_AT_HOME = {
    "compare_modes": "compare",
    "load_class_folders": "load_labelled",
    "load_to_classify": "load_unlabelled",
    "prepare_shapes": "make_sample",
    "ShapeSettings": "SampleSettings",
}
_HOMES = {name: module for module, names in _API.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), _AT_HOME.get(name, name))


def __dir__() -> list[str]:
    return __all__
