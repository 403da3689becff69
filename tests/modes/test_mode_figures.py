import numpy as np
import pytest
from plotly.io.json import to_json_plotly

from core.deformation.explore import along_mode, map_space, repair
from core.deformation.modes import fit_modes
from core.deformation.scoreboard import compare
from core.deformation.settings import ModeSettings
from core.figures import live_modes, mode_charts
from core.figures import modes as figures
from core.figures.live import Dial
from core.figures.shapes import Pen
from tests.frames import frame_points

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_every_frame_draws_both_models_at_one_scale(koi):
    modes = fit_modes(koi.points)
    figure = figures.mode_animation(modes, Pen.of(modes.pca.mean, koi.paths))
    for frame, amount in (figure.frames[0], -1.0), (figure.frames[10], 0.0):
        for model, outline in zip((modes.pca, modes.kpca), frame.data[1::3], strict=True):
            expected = along_mode(model, 0, np.array([amount]))[0][koi.paths[0]]
            drawn = frame_points(outline)[:-1]
            np.testing.assert_allclose(drawn - drawn[0], expected - expected[0], atol=1e-6)
    assert figure.layout.yaxis.scaleanchor == "x"


@pytest.mark.parametrize("flat", [0, 1], ids=["collinear", "triangles"])
@pytest.mark.parametrize(
    "changes",
    [{}, {"kernel": "polynomial", "preimage": "fixed-point"}, {"sigma": 0.1, "preimage": "distances"}],
    ids=str,
)
def test_the_barest_shapes_can_be_drawn_every_way(flat, changes):
    shapes = np.random.default_rng(0).normal([[0, 0], [5, 1], [9, 0]], 0.5, (3, 3, 2)) * (1, flat)
    modes, board = compare(shapes, ModeSettings(**changes))
    pen = Pen.of(modes.pca.mean, ())
    mended = repair(modes, shapes[0], noise=0.1, hidden=0.9, start=1, rng=np.random.default_rng(0))
    amounts = [Dial(str(mode), (-1, 0, 1)) for mode in range(min(modes.pca.count, modes.kpca.count))]
    mixed = live_modes.mix_figure(modes, pen, amounts, Dial("overlay", live_modes.OVERLAYS))
    assert "null" not in to_json_plotly(mixed.to_dict()["layout"])
    drawn = [
        figures.mode_animation(modes, pen),
        figures.strips_figure(modes, pen, "KPCA"),
        figures.repair_figure(mended, pen),
    ]
    for figure in drawn:
        assert np.isfinite([*figure.layout.xaxis.range, *figure.layout.yaxis.range]).all()
        assert np.isfinite(figure.data[-1].x).sum() >= 3
    assert mode_charts.error_figure(board).data[1].y.tolist() == board.pca.heldout_error.tolist()


def test_names_on_the_map_stay_text(leaves):
    model = fit_modes(leaves.points).pca
    names = ["<a href='x'>"] * len(leaves.points)
    figure = mode_charts.space_figure(map_space(model, (0, 1)), "PCA", model.example_scores, names, [], np.zeros(2))
    assert figure.data[2].text[0] == "&lt;a href='x'&gt;"
