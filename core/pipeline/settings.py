"""The settings of every stage, in the order in which the stages run."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Self

from ..base.errors import ShapewrightError
from ..base.settings import SettingsBase, Spec, setting
from ..contours.codebook import CodebookSettings
from ..contours.edges import EdgeSettings
from ..contours.segments import SegmentSettings
from ..deformation.settings import ModeSettings
from ..detection.box_regression import AlignSettings
from ..detection.outlining import OutlineSettings
from ..detection.proposer import ProposalSettings
from ..detection.scoring import ScoreSettings
from ..detection.verifier import VerifierSettings
from ..learning.assembly import AssemblySettings
from ..learning.examples import ExampleSettings
from ..learning.parts import PartSettings
from ..learning.refinement import RefinementSettings
from ..learning.windows import WindowSettings
from ..segmentation.cut import RegionSettings

# The pages show these, and fold the rest away.
_SHOWN = (
    "examples.mirror", "examples.groups", "windows.count", "regions.enabled", "edges.blur", "edges.threshold",
    "segments.tolerance", "codebook.types", "parts.count", "assembly.alpha", "assembly.beta", "refinement.rounds",
    "refinement.match.stiffness", "proposals.source", "proposals.smallest", "outline.constraint",
    "neural",
)  # fmt: skip
# Removed switches. Stored runs and sweeps still name them, which does no harm where they are off.
_REMOVED = {"verifier.shape_kernel": "The shape's fit counts in every score, by score.shape."}


@dataclass(frozen=True, repr=False)
class Settings(SettingsBase):
    """Every setting of learning and detection. Change some by `Settings().updated({"edges.blur": 2})`."""

    examples: ExampleSettings = field(default_factory=ExampleSettings)
    windows: WindowSettings = field(default_factory=WindowSettings)
    regions: RegionSettings = field(default_factory=RegionSettings)
    edges: EdgeSettings = field(default_factory=EdgeSettings)
    segments: SegmentSettings = field(default_factory=SegmentSettings)
    codebook: CodebookSettings = field(default_factory=CodebookSettings)
    parts: PartSettings = field(default_factory=PartSettings)
    assembly: AssemblySettings = field(default_factory=AssemblySettings)
    refinement: RefinementSettings = field(default_factory=RefinementSettings)
    modes: ModeSettings = field(default_factory=ModeSettings)
    proposals: ProposalSettings = field(default_factory=ProposalSettings)
    verifier: VerifierSettings = field(default_factory=VerifierSettings)
    score: ScoreSettings = field(default_factory=ScoreSettings)
    align: AlignSettings = field(default_factory=AlignSettings)
    outline: OutlineSettings = field(default_factory=OutlineSettings)
    # A stage reads this by a parameter `neural: bool`, as it reads a section by its class.
    neural: bool = setting(
        False, "Pretrained networks",
        "SAM 2.1 outlines the training boxes, and DINOv2 helps to verify and to outline. More accurate on everyday "
        "photos, and slower. Needs the dinov2 extra and a download of 244 MB.",
    )  # fmt: skip

    @classmethod
    @cache
    def specs(cls) -> dict[str, Spec]:
        return {key: replace(spec, advanced=key not in _SHOWN) for key, spec in super().specs().items()}

    def updated(self, changes: Mapping[str, object]) -> Self:
        for key in _REMOVED.keys() & changes.keys():
            if Spec(False, "", "").parse(key, changes[key]):
                raise ShapewrightError(f"The setting {key} was removed, so leave it out. {_REMOVED[key]}")
        return super().updated({key: value for key, value in changes.items() if key not in _REMOVED})
