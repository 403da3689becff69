"""DINOv2-small (Oquab and others, 2023), the one pretrained descriptor. Its libraries are an optional extra."""

import os
import threading
from functools import cache
from typing import Any

import cv2
import numpy as np

from ..base.arrays import Array
from ..base.errors import ShapewrightError

_SIDE = 224
_MEAN, _DEVIATION = np.array([[123.675, 116.28, 103.53], [58.395, 57.12, 57.375]], np.float32)
_one_at_a_time = threading.Lock()  # PyTorch spreads each photo over the cores itself


def dinov2_vector(pixels: Array) -> Array:
    """The class token and the mean patch token, each of unit length."""
    square = (cv2.resize(pixels, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA) - _MEAN) / _DEVIATION
    with _one_at_a_time:
        torch, network = _network(os.environ.get("SHAPEWRIGHT_DINOV2", "facebook/dinov2-small"))
        with torch.inference_mode():
            tokens = network(torch.from_numpy(square.transpose(2, 0, 1)[None].copy())).last_hidden_state[0].numpy()
    return np.concatenate([part / np.linalg.norm(part) for part in (tokens[0], tokens[1:].mean(0))])


@cache
def _network(source: str) -> tuple[Any, Any]:
    try:
        import torch
        from transformers import Dinov2Model
    except ImportError as error:
        raise ShapewrightError("DINOv2 needs its extra: pip install 'shapewright[dinov2]'.") from error
    try:
        return torch, Dinov2Model.from_pretrained(source, use_safetensors=True).eval()
    except (OSError, ValueError) as error:
        raise ShapewrightError(
            f"DINOv2 could not be loaded from {source}. Connect to the internet once, "
            "or set SHAPEWRIGHT_DINOV2 to a folder that holds the model."
        ) from error
