"""Settings of measuring and of comparing groups."""

from dataclasses import dataclass

from ..base.settings import setting
from ..deformation.sample import SampleSettings


@dataclass(frozen=True)
class MeasureSettings(SampleSettings):
    specimens: str = setting(
        "auto", "Specimens in a plain photo",
        "Auto takes every specimen, but where most photos show just one, it takes what is under a fifth of that one's "
        "area for debris.",
        choices=("auto", "all", "largest"),
    )  # fmt: skip
    keep_cut: bool = setting(
        False, "Compare cut-off objects too",
        "An object that the photo's border cuts off has a false shape, so it is measured but left out of comparisons.",
    )  # fmt: skip
    appearance: bool = setting(
        True, "Classify by appearance too", "Also tell the groups apart by size, colour and texture, with E2LSH-MKL."
    )
    permutations: int = setting(
        9999, "Permutations", "The smallest p that a test can give is 1 in this number plus one.",
        low=99, high=99999, advanced=True,
    )  # fmt: skip
    folds: int = setting(
        5, "Folds", "Parts into which the specimens are split for cross-validation.", low=2, high=20, advanced=True
    )
