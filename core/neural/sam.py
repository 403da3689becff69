"""SAM 2.1 (Ravi and others 2024): an image is embedded once, and then each box or click gives a mask quickly."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from ..base.arrays import Array
from .networks import as_input, has_bfloat16, load
from .weights import SAM

SIDE = 1024  # of the square that the network sees; its masks have a quarter of that
_one_at_a_time = threading.Lock()  # PyTorch spreads an image over the cores itself


@dataclass(frozen=True, eq=False)
class Embedding:
    """What SAM has seen in one image. It weighs 8 MB, and a `MemoryCache` can keep it."""

    size: tuple[int, int]  # the image's width and height
    maps: tuple[Array, ...]

    def logits(
        self,
        box: Sequence[float] | Array | None,
        inside: Sequence[Any] | Array = (),
        outside: Sequence[Any] | Array = (),
    ) -> Array:
        """(height, width) log-odds of one object, above 0 on its mask.

        Args:
            box: (x0, y0, x1, y1) round the object, in the image's pixels. It may be None if there is a point inside.
            inside: (x, y) points on the object.
            outside: Points that are not on it.
        """
        import torch

        network, scale = _network(), SIDE / np.array(self.size)

        def tensor(values: Any) -> Any:
            return torch.tensor(np.asarray(values), dtype=torch.float32, device=network.device)

        prompts = {} if box is None else {"input_boxes": tensor(np.multiply(box, np.tile(scale, 2)))[None, None]}
        if points := [*inside, *outside]:
            prompts["input_points"] = tensor(points * scale)[None, None]
            prompts["input_labels"] = tensor([1] * len(inside) + [0] * len(outside)).int()[None, None]
        with _inference(network):
            found = network(image_embeddings=list(map(tensor, self.maps)), multimask_output=False, **prompts)
        return cv2.resize(found.pred_masks[0, 0, 0].float().cpu().numpy(), self.size)


def embed(pixels: Array) -> Embedding:
    """The slow step, for 8-bit RGB pixels. Masks have 256 cells a side, so give a crop round a small object."""
    network, (height, width) = _network(), pixels.shape[:2]
    square = cv2.resize(
        pixels, (SIDE, SIDE), interpolation=cv2.INTER_AREA if min(height, width) > SIDE else cv2.INTER_LINEAR
    )
    with _one_at_a_time, _inference(network):
        maps = network.get_image_embeddings(as_input(square[None], network))
    return Embedding((width, height), tuple(one.half().cpu().numpy() for one in maps))


def _network() -> Any:
    return load(SAM, "Sam2Model")


@contextmanager
def _inference(network: Any) -> Iterator[None]:
    import torch

    halved = torch.autocast(network.device.type, torch.bfloat16) if has_bfloat16(network) else nullcontext()
    with torch.inference_mode(), halved:
        yield
