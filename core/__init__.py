"""Shapewright's computation, and its Python API. Nothing here imports Streamlit."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .base.cache import MemoryCache
    from .base.errors import ShapewrightError
    from .classification.classifier import (
        ClassifySettings,
        classify,
        load_classifier,
        save_classifier,
        train_classifier,
    )
    from .classification.examples import load_labelled as load_class_folders
    from .classification.examples import load_unlabelled as load_to_classify
    from .data.dataset import Annotation, Dataset, Photo
    from .data.detections import Detections
    from .data.found import with_detections
    from .data.images import as_rgb, load_photo, photo_from
    from .data.split import split_dataset
    from .deformation.estimators import PCA, KernelPCA
    from .deformation.modes import fit_modes
    from .deformation.sample import SampleSettings as ShapeSettings
    from .deformation.sample import make_sample as prepare_shapes
    from .deformation.scoreboard import compare as compare_modes
    from .deformation.settings import ModeSettings
    from .evaluation.scores import evaluate
    from .formats.export import export
    from .formats.load import load_dataset
    from .formats.samples import SAMPLE_DATA, load_sample
    from .formats.shapes.load import load_shapes
    from .grouping.estimator import E2LSH
    from .measurement.settings import MeasureSettings
    from .measurement.study import compare_groups
    from .measurement.table import Measurements, measure
    from .mkl.estimator import MKLClassifier
    from .pipeline.detect import detect, detect_photos
    from .pipeline.estimator import ShapeDetector
    from .pipeline.model import Model, load_model, save_model
    from .pipeline.settings import Settings
    from .pipeline.stages import Stages
    from .pipeline.train import train
else:

    def __getattr__(name):
        """Run one of the imports above on first use, so that a command loads only the libraries that it needs."""
        if name in __all__:
            import ast
            import inspect

            for node in ast.walk(ast.parse(inspect.getsource(importlib.import_module(__name__)))):
                for alias in node.names if isinstance(node, ast.ImportFrom) else ():
                    if name == (alias.asname or alias.name):
                        globals()[name] = getattr(importlib.import_module(f".{node.module}", __name__), alias.name)
                        return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "Annotation", "ClassifySettings", "Dataset", "Detections", "E2LSH", "KernelPCA", "MKLClassifier", "MeasureSettings",
    "Measurements", "MemoryCache", "ModeSettings", "Model", "PCA", "Photo", "SAMPLE_DATA", "Settings", "ShapeDetector",
    "ShapeSettings", "ShapewrightError", "Stages", "as_rgb", "classify", "compare_groups", "compare_modes", "detect",
    "detect_photos", "evaluate", "export", "fit_modes", "load_class_folders", "load_classifier", "load_dataset",
    "load_model", "load_photo", "load_sample", "load_shapes", "load_to_classify", "measure", "photo_from",
    "prepare_shapes", "save_classifier", "save_model", "split_dataset", "train", "train_classifier", "with_detections",
]  # fmt: skip


def __dir__() -> list[str]:
    return __all__
