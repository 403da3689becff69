"""Which stage feeds which, and so which settings each result depends on."""

from ..base.settings import Value
from .settings import Settings

# For each stage: the prefixes of its own settings, and the stages whose results it reads.
STAGES: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "background": ((), ()),
    "examples": (("examples.",), ("background",)),
    "windows": (("windows.",), ("examples",)),
    "regions": (("regions.",), ("windows",)),
    "edges": (("edges.",), ("windows",)),
    "segments": (("segments.",), ("edges",)),
    "pas": ((), ("segments",)),
    "sightings": ((), ("pas", "regions")),
    "codebook": (("codebook.",), ("sightings",)),
    "parts": (("parts.",), ("codebook",)),
    "assembly": (("assembly.",), ("parts",)),
    "refinement": (("refinement.",), ("assembly",)),
    "modes": (("modes.",), ("refinement",)),
    "outline": (("outline.",), ("modes",)),
    "templates": ((), ("examples",)),
    "mining": (("proposals.",), ("templates",)),
    "verification": (("verifier.",), ("mining", "regions")),
    "scoring": (("score.",), ("verification",)),
    "aligner": (("align.",), ("examples",)),
}


def settings_behind(stage: str, settings: Settings) -> dict[str, Value]:
    """The values that a stage's result depends on."""
    optional = {
        "mining": ("parts",) if settings.proposals.source != "dense" else (),
        "verification": ("outline",) if settings.verifier.shape_kernel else (),
    }
    prefixes: tuple[str, ...] = ()
    waiting = [stage]
    while waiting:
        name = waiting.pop()
        own, inputs = STAGES[name]
        prefixes += own
        waiting += [*inputs, *optional.get(name, ())]
    return {key: value for key, value in settings.values().items() if key.startswith(prefixes)}
