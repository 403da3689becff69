"""Loading a pretrained network once, on the quickest device and in the quickest number format that there is."""

import threading
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.errors import ShapewrightError
from .weights import Weights

_MEAN, _DEVIATION = np.array([[123.675, 116.28, 103.53], [58.395, 57.12, 57.375]], np.float32)
_loading = threading.Lock()


def load(weights: Weights, architecture: str) -> Any:
    """The network, as the class of Transformers that `architecture` names."""
    with _loading:
        return _load(weights, weights.folder(), architecture)


@cache
def _load(weights: Weights, folder: Path, architecture: str) -> Any:
    import torch
    import transformers
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        network, report = getattr(transformers, architecture).from_pretrained(
            folder, use_safetensors=True, local_files_only=True, output_loading_info=True
        )
        if report["missing_keys"]:
            raise ValueError("Transformers would fill the missing layers with random numbers.")
    except Exception as error:  # Damaged files raise many kinds.
        raise ShapewrightError(
            f"{folder} does not hold {weights.title} whole. Delete it, or set {weights.variable} to a folder that "
            f"holds {weights.name}."
        ) from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
    return network.eval().requires_grad_(False).to(torch.accelerator.current_accelerator(check_available=True) or "cpu")


def has_bfloat16(network: Any) -> bool:
    """Whether the network's processor computes in bfloat16, which is then two or three times as quick."""
    import torch

    if network.device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return network.device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def as_input(images: Array, network: Any) -> Any:
    """(n, height, width, 3) 8-bit RGB as the standardised tensor that both networks take."""
    import torch

    return torch.from_numpy((images - _MEAN) / _DEVIATION).permute(0, 3, 1, 2).to(network.device, network.dtype)
