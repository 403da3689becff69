"""Reading an animation's frames."""

import base64

import numpy as np


def frame_points(trace):
    """Frames hold their coordinates as Plotly's typed arrays."""
    return np.column_stack([np.frombuffer(base64.b64decode(a["bdata"]), a["dtype"]) for a in (trace.x, trace.y)])
