"""The photos that are being edited, kept decoded at full size, since a large one takes a second to open."""

from ..base.cache import MemoryCache
from ..data.crops import ImagePyramid
from ..data.dataset import Photo
from ..data.images import load_photo

# This holds two photos of 50 megapixels. It is apart from the app's cache, from which they would drive the models.
memory = MemoryCache(330 << 20)


def opened(photo: Photo) -> ImagePyramid:
    def decode() -> tuple[ImagePyramid, object]:
        pixels = load_photo(photo)
        return ImagePyramid(pixels), pixels  # The cache weighs an entry by its arrays.

    return memory.fetch(photo.content_digest, tuple, decode)[0]
