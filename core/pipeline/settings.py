"""The settings of every stage, in the order in which the stages run."""

from dataclasses import dataclass, field

from ..base.settings import SettingsBase
from ..contours.codebook import CodebookSettings
from ..contours.edges import EdgeSettings
from ..contours.regions import RegionSettings
from ..contours.segments import SegmentSettings
from ..deformation.settings import ModeSettings
from ..detection.aligning import AlignSettings
from ..detection.outlining import OutlineSettings
from ..detection.proposals import ProposalSettings
from ..detection.scoring import ScoreSettings
from ..detection.verifier import VerifierSettings
from ..learning.assembly import AssemblySettings
from ..learning.examples import ExampleSettings
from ..learning.parts import PartSettings
from ..learning.refinement import RefinementSettings
from ..learning.windows import WindowSettings


@dataclass(frozen=True)
class Settings(SettingsBase):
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
