"""The boxed photos that come with the product."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from ..base.errors import ShapewrightError
from ..data.dataset import Dataset, Photo
from .load import load_dataset

SAMPLE_DATA = Path(__file__).resolve().parents[2] / "sample_data"


@dataclass(frozen=True)
class SampleInfo:
    title: str
    description: str


SAMPLES = {
    "scenes": SampleInfo(
        "Swans, teapots and geckos",
        "Synthetic scenes with exact outlines. The swans raise their necks, and the geckos bend from nose to tail.",
    ),
    "coins": SampleInfo(
        "Greek coins",
        "A real photograph of 24 coins from Pompeii, cut in two: one half trains and the other tests. "
        "The boxes are model-labelled.",
    ),
    "worms": SampleInfo(
        "Worms, live and dead",
        "Real wells of C. elegans, which bend and cross. From BBBC010, by Ausubel's lab and the Broad Institute.",
    ),
    "nuclei": SampleInfo(
        "Cell nuclei",
        "Real fluorescent nuclei of many sizes, some touching. From BBBC038, by Carpenter's lab, Broad Institute.",
    ),
}


@cache
def load_sample(name: str = "scenes", *, outlines: bool = False) -> Dataset:
    """A bundled data set: its training photos and then its test photos, each with its `split` set.

    Args:
        name: `scenes`, `coins`, `worms` or `nuclei`.
        outlines: Whether the training photos keep their true outlines. Without them, a model learns from boxes alone.
            The test photos always keep theirs.
    """
    if name not in SAMPLES:
        raise ShapewrightError(f"There is no sample called {name!r}. Choose from: {', '.join(SAMPLES)}.")
    if not outlines:
        whole = load_sample(name, outlines=True)
        return replace(whole, photos=tuple(_boxed(one) if one.split == "train" else one for one in whole.photos))
    parts = {split: load_dataset(SAMPLE_DATA / name / f"{split}.json") for split in ("train", "test")}
    return Dataset(
        tuple(replace(photo, split=split) for split, part in parts.items() for photo in part.photos),
        tuple(problem for part in parts.values() for problem in part.problems),
        parts["train"].classes,
    )


def _boxed(photo: Photo) -> Photo:
    return replace(photo, objects=tuple(replace(item, polygons=()) for item in photo.objects))
