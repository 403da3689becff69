"""The contour stages: edges, segments and PAS in each window of a group."""

from ..base.graph import stage
from ..base.parallel import thread_map
from ..contours.edges import Edges, EdgeSettings, find_edges
from ..contours.pas import Pas, find_pas
from ..contours.segments import Segments, SegmentSettings, find_segments
from ..data.frame import Windows


@stage("Finding edges", cost=1, per_group=True)
def window_edges(windows: Windows, settings: EdgeSettings) -> tuple[Edges, ...]:
    return tuple(thread_map(lambda pixels: find_edges(pixels, settings), windows.pixels))


@stage(cost=1, per_group=True)
def window_segments(edges: tuple[Edges, ...], settings: SegmentSettings) -> tuple[Segments, ...]:
    return tuple(find_segments(own, settings) for own in edges)


@stage(per_group=True)
def window_pas(segments: tuple[Segments, ...]) -> tuple[Pas, ...]:
    return tuple(map(find_pas, segments))
