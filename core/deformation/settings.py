"""Settings of the PCA and kernel PCA modes."""

from dataclasses import dataclass

from ..base.settings import SettingsBase, setting

KERNELS = ("gaussian", "polynomial", "linear")
PREIMAGES = {"ridge": "ridge regression", "fixed-point": "fixed point", "distances": "distance constraints"}


@dataclass(frozen=True)
class ModeSettings(SettingsBase):
    """How the modes are fitted. `specs()` has each setting's meaning and range."""

    sigma: float = setting(
        0.0, "Kernel width (sigma)",
        "In multiples of the median distance between shapes, so it has no units. 0 chooses it by cross-validation.",
        low=0.0, high=20.0, step=0.05,
    )  # fmt: skip
    paper_sigma: bool = setting(
        False, "The paper's sigma of 20",
        "Sigma 20 on shapes of height 1, in place of the width above. So wide a kernel is in effect linear.",
    )  # fmt: skip
    preimage: str = setting(
        "auto", "Pre-image",
        "How kernel scores become a shape again: kernel ridge regression, Mika's fixed point, or Kwok and Tsang's "
        "distance constraints. Auto chooses by cross-validation.",
        choices=("auto", *PREIMAGES),
    )  # fmt: skip
    kernel: str = setting(
        "gaussian", "Kernel", "The measure of likeness between shapes. The linear kernel gives PCA's scores.",
        choices=KERNELS,
    )  # fmt: skip
    degree: int = setting(3, "Polynomial degree", "The power of the polynomial kernel.", low=1, high=20, advanced=True)
    count: int = setting(
        10, "Most modes", "How many modes to compute. There are never more than the shapes less one.",
        low=1, high=50, advanced=True,
    )  # fmt: skip
    variance: float = setting(
        0.98, "Variance kept",
        "A shape is constrained by enough modes to rebuild this share of the training shapes' variance.",
        low=0.5, high=1.0, step=0.01, advanced=True,
    )  # fmt: skip
    limit: float = setting(
        3.0, "Plausible range",
        "How far a constrained shape may stray. PCA: standard deviations along a mode. Kernel PCA: thirds of the "
        "usual gap between neighbouring training shapes.",
        low=0.0, high=10.0, step=0.25, advanced=True,
    )  # fmt: skip
