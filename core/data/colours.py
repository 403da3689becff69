"""The colour of each class, the same on a page and in an exported picture."""

from collections.abc import Sequence

from .dataset import Photo
from .found import class_names

# Okabe and Ito's, and three more.
SERIES = ("#56B4E9", "#E69F00", "#009E73", "#CC79A7", "#0072B2", "#D55E00", "#B8A900", "#8C6BD8", "#8A8F98", "#A6761D")


def class_colours(photos: Sequence[Photo]) -> dict[str, str]:
    return {name: SERIES[index % len(SERIES)] for index, name in enumerate(class_names(photos))}
