"""The shapes that come with the product."""

from dataclasses import replace
from functools import cache

from ...data.shapes import ShapeSet
from ..samples import SAMPLE_DATA, SampleInfo, load_sample
from .load import labelled_shapes, load_shapes

SHAPE_SAMPLES = {
    "koi.tps": SampleInfo("Koi", "120 synthetic koi seen from above, curling left and right."),
    "leaves.csv": SampleInfo("Leaves", "80 synthetic leaves that differ in breadth, taper, lobes and lean."),
    "worms": SampleInfo(
        "Real worms",
        "The true outlines of 116 C. elegans from BBBC010, by Ausubel's lab and the Broad Institute. "
        "Two more are left out, as they coil onto themselves and hide an end.",
    ),
}
_COILED = "train/A08.png (7)", "train/A09.png (13)"


@cache
def load_shape_sample(name: str) -> ShapeSet:
    if name == "worms":
        found = labelled_shapes(load_sample(name, outlines=True))
        return replace(found, shapes=tuple(shape for shape in found.shapes if shape.name not in _COILED))
    return load_shapes(SAMPLE_DATA / "shapes" / name)
