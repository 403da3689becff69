"""Remake story.zip, the first screen's pictures, with the real pipeline: `python -m sample_data.generate.story`."""

from core.base.cache import MemoryCache
from core.figures.story import SAMPLE, Story, store_story
from core.figures.storyboard import leading_label, tell_story
from core.formats.samples import load_sample
from core.pipeline.stages import Stages
from core.pipeline.train import train
from core.workspace.splits import training


def live_story() -> Story:
    data, cache = load_sample(SAMPLE), MemoryCache()
    boxed = training(data)
    return tell_story(data, train(boxed, cache=cache), Stages(boxed, leading_label(boxed), cache=cache))


if __name__ == "__main__":
    store_story(live_story())
