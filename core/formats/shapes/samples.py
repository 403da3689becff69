"""The shapes that come with the product."""

from functools import cache

from ...data.shapes import ShapeSet
from ..samples import SAMPLE_DATA, SAMPLES, SampleInfo, load_sample
from .load import labelled_shapes, load_shapes

SHAPE_SAMPLES = {
    "koi.tps": SampleInfo("Koi", "120 synthetic koi seen from above, curling left and right."),
    "leaves.csv": SampleInfo("Leaves", "80 synthetic leaves that differ in breadth, taper, lobes and lean."),
    "worms": SampleInfo("Real worms", SAMPLES["worms"].description),
}


@cache
def load_shape_sample(name: str) -> ShapeSet:
    if name in SAMPLES:
        return labelled_shapes(load_sample(name, outlines=True))
    return load_shapes(SAMPLE_DATA / "shapes" / name)
