"""DINOv2 (Oquab and others 2023): a vector for a whole image, and one for each of its patches."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
from threadpoolctl import ThreadpoolController

from ..base.arrays import Array
from ..base.digest import digest
from ..base.errors import ShapewrightError
from ..base.parallel import thread_map
from .networks import as_input, has_bfloat16, load
from .weights import DINOV2

PATCH = 14  # pixels a side
_AT_ONCE = 700  # patches, whose activations then fit the processor's cache
_preparing = threading.Lock()


@dataclass(frozen=True)
class Identity:
    """What a model keeps of the weights that it learnt with. Nothing is ever loaded by this name."""

    name: str
    fingerprint: str

    @classmethod
    def current(cls) -> Self:
        # Rounded to bfloat16, so that it is the same on every device.
        return cls(DINOV2.name, digest(_network().embeddings.cls_token.bfloat16().float().cpu().numpy()))

    def check(self) -> None:
        """Other weights would give wrong results without any sign of it."""
        if self.fingerprint != self.current().fingerprint:
            raise ShapewrightError(
                f"The model learnt with other weights of DINOv2 than those in {DINOV2.source}. "
                f"Set {DINOV2.variable} as it was in training, or train again."
            )


def tokens(images: Array, depths: Sequence[float] = (1,)) -> tuple[Array, Array]:
    """The (n, d) class tokens and the (n, rows, columns, d) patch tokens of RGB images whose sides are whole patches.

    `depths` are the shares of the network's layers after which tokens are taken, to be joined end to end.
    """
    network, (rows, columns) = _network(), np.array(images.shape[1:3]) // PATCH
    import torch  # only now, since loading says what to do if it is missing

    ends = [round(depth * len(network.encoder.layer)) for depth in depths]

    def run(batch: Array) -> Array:
        # Our own threads fill the cores. PyTorch sets a thread's limit when first asked for it, so that comes first.
        torch.get_num_threads()
        with _openmp().limit(limits=1), torch.inference_mode():
            states = [network.embeddings(as_input(batch, network))]
            for layer in network.encoder.layer[: max(ends)]:
                states.append(layer(states[-1]))
            return torch.cat([network.layernorm(states[end]) for end in ends], 2).float().cpu().numpy()

    step = max(_AT_ONCE // (rows * columns), 1)
    found = np.concatenate(thread_map(run, [images[at : at + step] for at in range(0, len(images), step)]))
    return found[:, 0], found[:, 1:].reshape(len(images), rows, columns, -1)


def grid_size(aspect: float, patches: int) -> tuple[int, int]:
    """The width and height in pixels of about so many patches, near this ratio of width to height."""
    width, height = (PATCH * max(round((patches * aspect**power) ** 0.5), 2) for power in (1, -1))
    return width, height


def _network() -> Any:
    with _preparing:
        network = load(DINOV2, "Dinov2Model")
        return network.bfloat16() if network.dtype.itemsize > 2 and has_bfloat16(network) else network


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")
