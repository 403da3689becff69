"""The outlines that the labels hold."""

from ..base.arrays import Array
from ..data.dataset import Photo
from ..geometry.boxes import areas
from ..geometry.polylines import signed_area
from .training_set import TrainingSet

_SPECK = 0.005  # of a box's area


def given_rings(training: TrainingSet) -> list[tuple[Array, ...]]:
    """For each training box, its object's polygons."""
    boxes = zip(training.sources, training.boxes, strict=True)
    return [_rings_in(training.photos[source], training.label, box) for source, box in boxes]


def _rings_in(photo: Photo, label: str, box: Array) -> tuple[Array, ...]:
    """The polygons of the object in this box. None count if they are only the box again, or a speck in it."""
    wanted = label, *box.tolist()
    item = next((one for one in photo.objects if one.polygons and (one.label, *one.box) == wanted), None)
    rings = tuple(ring for ring in item.polygons if len(ring) > 2) if item else ()
    share = max((abs(signed_area(ring)) for ring in rings), default=0) / areas(box)
    return () if share < _SPECK or (share > 0.999 and len(rings) == 1 and len(rings[0]) <= 5) else rings
