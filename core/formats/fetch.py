"""The ETHZ shape classes, downloaded on request."""

import hashlib
import http.client
import os
import urllib.request
from dataclasses import replace
from pathlib import Path

from ..base.errors import ShapewrightError
from ..base.progress import Progress, quiet, within
from ..data.dataset import Dataset
from .load import load_dataset

ETHZ_TITLE = "ETHZ shape classes"
ETHZ_ARCHIVE = "ethz_shape_classes_v12.tgz"
_ADDRESS = "https://ethz.ch/content/dam/ethz/special-interest/itet/cvl/vision-dam/datasets/Dataset-information/"
_SHA1 = "ae9b8fad2d170e098e5126ea9181d0843505a84b"
MAX_DOWNLOAD_BYTES = 1 << 30
_PATIENCE_SECONDS = 30


def ethz_address() -> str:
    return os.environ.get("SHAPEWRIGHT_ETHZ_URL") or _ADDRESS + ETHZ_ARCHIVE


def fetch_ethz(scratch: Path, progress: Progress = quiet) -> Dataset:
    """Download into `scratch`, verify and load. The photos last as long as that folder does."""
    address, archive = ethz_address(), scratch / ETHZ_ARCHIVE
    try:
        checksum = _download(address, archive, within(progress, 0, 0.8))
        if checksum != (os.environ.get("SHAPEWRIGHT_ETHZ_SHA1") or _SHA1).lower():
            raise ValueError("its checksum is not the published one")
    except (OSError, ValueError, http.client.HTTPException) as error:
        archive.unlink(missing_ok=True)
        raise ShapewrightError(
            f"The download failed: {getattr(error, 'reason', error)}. Save {address} with a browser, then upload it "
            "on the Data page or give it to any command as DATA. There is no need to unpack it."
        ) from error
    dataset = load_dataset(archive, scratch=scratch, progress=within(progress, 0.8, 1))
    # Its notes and scripts are no concern of the user's; faults in its labels and photos are.
    return replace(dataset, problems=tuple(problem for problem in dataset.problems if "/" in problem.file))


def _download(address: str, path: Path, progress: Progress) -> str:
    if not address.startswith(("https://", "http://")):
        raise ValueError("the address is not a web address")
    checksum, done = hashlib.sha1(usedforsecurity=False), 0
    request = urllib.request.Request(address, headers={"User-Agent": "Shapewright"})
    with urllib.request.urlopen(request, timeout=_PATIENCE_SECONDS) as response, path.open("wb") as file:
        total = int(response.headers.get("Content-Length") or 0)
        while block := response.read(1 << 18):
            done += len(block)
            if max(done, total) > MAX_DOWNLOAD_BYTES:
                raise ValueError("the file is far larger than the data set")
            checksum.update(block)
            file.write(block)
            progress(f"Downloading, {done >> 20} MB", done / total if total else 0)
    if done < total:
        raise ValueError("the connection broke off")
    return checksum.hexdigest()
