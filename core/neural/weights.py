"""Where a pretrained network's weights are: in a folder that the user names, or in the model hub's cache."""

import io
import os
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..base.errors import ShapewrightError
from ..base.progress import Progress, quiet

_FILES = ("config.json", "model.safetensors")  # nothing that is pickled or run
_ON_REQUEST = "SHAPEWRIGHT_DOWNLOADS_ON_REQUEST"


def download_only_on_request() -> None:
    """From now on only `Weights.download` reaches the network, in this process and in those that it starts.

    The app calls this, so that nothing a viewer does can make the server download.
    """
    os.environ[_ON_REQUEST] = "1"


def has_extra() -> bool:
    """Whether the libraries are installed. It imports neither, since that takes seconds."""
    return all(map(find_spec, ("torch", "transformers")))


@dataclass(frozen=True)
class Weights:
    title: str
    name: str  # on the model hub
    variable: str  # the environment variable that may name a folder in its place
    megabytes: int

    @property
    def source(self) -> str:
        return os.environ.get(self.variable) or self.name

    def at_hand(self) -> bool:
        """Whether the network can be used with no download. It is quick, and never reaches the network."""
        return has_extra() and self._local() is not None

    def folder(self, progress: Progress = quiet) -> Path:
        """The folder that holds the weights. They are downloaded if they are missing and that is allowed."""
        if os.environ.get(_ON_REQUEST) and has_extra() and not self._local():
            raise ShapewrightError(
                f"{self.title} is not on this server yet. While Pretrained networks is on, an editor can "
                f"download it in the sidebar. Or set {self.variable} to a folder that holds it."
            )
        return self.download(progress)

    def download(self, progress: Progress = quiet) -> Path:
        """Fetch the weights unless they are at hand. In the app, call this for editors only."""
        if not has_extra():
            raise ShapewrightError(f"{self.title} needs PyTorch and Transformers: pip install 'shapewright[dinov2]'.")
        if folder := self._local():
            return folder
        if not self._on_hub:
            raise ShapewrightError(
                f"{self.variable} names {self.source}, which is not a folder that holds {self.name}'s "
                f"{' and '.join(_FILES)}."
            )
        from huggingface_hub import hf_hub_download
        from tqdm import tqdm

        step, size = f"Downloading {self.title} ({self.megabytes} MB)", self.megabytes * 1e6

        class Reporter(tqdm):
            def __init__(self, **options: Any) -> None:
                super().__init__(initial=options.get("initial", 0), file=io.StringIO())

            def display(self, *_: Any, **__: Any) -> None:
                progress(f"{step}: {self.n / size:.0%}", min(self.n / size, 1))

        progress(step, 0)
        try:
            return [Path(hf_hub_download(self.source, file, tqdm_class=Reporter)) for file in _FILES][-1].parent
        except Exception as error:  # The hub's client raises many kinds, which differ between its releases.
            raise ShapewrightError(
                f"{self.title} could not be downloaded. Connect to the internet once, "
                f"or set {self.variable} to a folder that holds {self.name}."
            ) from error

    @property
    def _on_hub(self) -> bool:
        """A mistyped folder is not taken for a model's name, unless it has the same publisher."""
        return self.source.startswith(self.name.partition("/")[0] + "/") and not Path(self.source).exists()

    def _local(self) -> Path | None:
        if not self._on_hub:
            folder = Path(self.source).expanduser()
            return folder if all((folder / file).is_file() for file in _FILES) else None
        from huggingface_hub import try_to_load_from_cache

        found = [try_to_load_from_cache(self.source, file) for file in _FILES]
        return Path(str(found[-1])).parent if all(isinstance(path, str) for path in found) else None


SAM = Weights("SAM 2.1", "facebook/sam2.1-hiera-tiny", "SHAPEWRIGHT_SAM", 156)
DINOV2 = Weights("DINOv2", "facebook/dinov2-small", "SHAPEWRIGHT_DINOV2", 88)
NETWORKS = SAM, DINOV2
