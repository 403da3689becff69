from itertools import product

import numpy as np
import pytest

from core.segmentation.flood import barrier_distance, relax_cut


@pytest.mark.parametrize("seed", range(4))
def test_the_cut_is_the_best_of_all_regions(seed):
    rng = np.random.default_rng(seed)
    gain, (across, down) = rng.normal(size=(3, 4)).astype(np.float32), rng.uniform(0, 1, (2, 3, 4)).astype(np.float32)
    across[:, -1] = 0
    regions = np.array(list(product((0, 1), repeat=12))).reshape(-1, 3, 4)
    costs = (abs(np.diff(regions, axis=2)) * across[:, :-1]).sum((1, 2))
    costs += (abs(np.diff(regions, axis=1)) * down[:-1]).sum((1, 2))
    share = np.full(12, 0.5, np.float32)
    relax_cut(gain.ravel(), across.ravel(), down.ravel(), share, np.zeros((2, 16), np.float32), 4, 3000)
    assert np.array_equal(share.reshape(3, 4) > 0.5, regions[((regions * gain).sum((1, 2)) - costs).argmax()])


def test_a_wall_sets_the_distance_of_all_behind_it():
    colours, seeds = np.zeros((15, 15, 3), np.float32), np.zeros((15, 15), bool)
    colours[4:11, 4:11], colours[5:10, 5:10], seeds[0, 0] = (10, 20, 0), 0, True
    distance = barrier_distance(colours, seeds)
    assert distance[7, 7] == 30 and distance[14, 14] == 0
