"""Cuts and labels the sample `coins`. Run `python -m sample_data.generate.coins` from the top of the checkout."""

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage import data, filters, morphology, segmentation

from core.base.arrays import Array
from core.data.dataset import Photo

from .coco import SAMPLE_DATA, trace, write_coco

CUT = 150  # the row of pixels between the second and third rows of coins


def regions(grey: Array) -> Array:
    """A number for each coin's pixels, by a watershed on the gradient between surely dark and surely bright."""
    markers = np.select([grey < 30, grey > 150], [1, 2])
    coins = ndimage.binary_fill_holes(segmentation.watershed(filters.sobel(grey), markers) == 2)
    coins = ndimage.binary_opening(coins, morphology.disk(6))
    return ndimage.label(morphology.convex_hull_object(coins))[0]  # dark relief bites into some rims


def main() -> None:
    folder, grey = SAMPLE_DATA / "coins", data.coins()
    folder.mkdir(exist_ok=True)
    numbers = regions(grey)
    for split, rows in {"train": np.s_[:CUT], "test": np.s_[CUT:]}.items():
        name, half = f"{split}.png", numbers[rows]
        Image.fromarray(grey[rows]).save(folder / name, optimize=True)
        objects = tuple(trace("coin", half == number) for number in np.unique(half[half > 0]))
        photo = Photo(name, folder / name, half.shape[1], half.shape[0], objects)
        write_coco(folder / f"{split}.json", [photo], "Greek coins from Pompeii, model-labelled")


if __name__ == "__main__":
    main()
