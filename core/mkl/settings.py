"""The methods of the multiple-kernel family and their settings."""

from dataclasses import dataclass, field

from ..base.settings import SettingsBase, setting
from ..grouping.groups import GroupSettings

METHODS = {
    "single": "Best single kernel",
    "average": "Average",
    "product": "Product",
    "mkl": "MKL",
    "gs-mkl": "GS-MKL",
    "e2lsh-mkl": "E2LSH-MKL",
}


@dataclass(frozen=True)
class MklSettings(SettingsBase):
    method: str = setting("e2lsh-mkl", "Method", "How the base kernels are combined.", choices=tuple(METHODS))
    tune: bool = setting(
        True, "Tune by cross-validation",
        "Also try weaker shrinkage, shared weights and no products, and keep the best on held-out photos.",
    )  # fmt: skip
    cost: float = setting(
        30.0, "Cost C", "The price of a training error. Lower values give a smoother boundary.",
        low=0.01, high=1000, step=1.0,
    )  # fmt: skip
    hadamard: float = setting(
        0.25, "Hadamard weight λ", "How much E2LSH-MKL adds of the products of kernels. 0 keeps it linear in them.",
        low=0, high=4, step=0.05,
    )  # fmt: skip
    shrinkage: float = setting(
        1.0, "Shrinkage", "Pulls the weights towards equal ones. Small sets need more.",
        low=0, high=20, step=0.05,
    )  # fmt: skip
    kernel_width: float = setting(
        3.0, "Kernel width", "Each Gaussian falls to 1/e at this multiple of its descriptor's mean squared distance.",
        low=0.1, high=10, step=0.1, advanced=True,
    )  # fmt: skip
    balance: float = setting(
        0.5, "Class balance", "0 counts every example alike; 1 makes a class count as much as all the rest.",
        low=0, high=1, step=0.1, advanced=True,
    )  # fmt: skip
    steps: int = setting(12, "Most iterations", "Gradient steps on the weights.", low=1, high=100, advanced=True)
    folds: int = setting(
        3, "Folds", "Parts into which the training photos are split to tune and calibrate.", low=2, high=10,
        advanced=True,
    )  # fmt: skip
    groups: GroupSettings = field(default_factory=GroupSettings)

    @property
    def grouped(self) -> bool:
        return self.method in ("gs-mkl", "e2lsh-mkl")
