"""A rough estimate of how much some settings slow down training and detection."""

from ..pipeline.settings import Settings

# Each of these settings counts something costly. This share of the usual work grows in proportion to it.
_SHARES = {
    "windows.size": 0.6,
    "refinement.rounds": 0.05,
    "refinement.points": 0.05,
    "refinement.match.steps": 0.05,
    "proposals.count": 0.25,
    "verifier.negatives": 0.15,
    "outline.match.steps": 0.1,
}
# Each of these switches adds this multiple of the usual work when it is moved from its default.
_SWITCHES = {"proposals.source": 0.5, "verifier.mkl.tune": 0.2}
# The search grows with the area of its largest scale. For objects this small, it costs as much as the usual work.
_SMALL = 0.045


def slowdown(settings: Settings) -> float:
    """Return the work at these settings as a multiple of that at the defaults. Savings are not counted."""
    changed, specs = settings.changed(), settings.specs()
    ratios = {key: float(changed[key]) / float(specs[key].default) for key in _SHARES if key in changed}
    counts = sum(_SHARES[key] * max(ratio - 1, 0) for key, ratio in ratios.items())
    switches = sum(extra for key, extra in _SWITCHES.items() if key in changed)
    search = (_SMALL / settings.proposals.smallest) ** 2 if settings.proposals.smallest else 0
    return 1 + counts + switches + search
