"""What a benchmark does before it times a call of the API."""

from core.data.dataset import Dataset
from core.formats.samples import load_sample
from core.pipeline.detect import detect_photos
from core.pipeline.train import train


def warm_up(sample: str = "scenes") -> None:
    """Compiles or loads the compiled loops, on a job too small to set the process's peak memory."""
    photos = load_sample(sample).photos[:12]
    detect_photos(train(Dataset(photos), labels=["swan"] if sample == "scenes" else None), photos[:2])
