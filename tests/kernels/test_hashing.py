import numpy as np
import pytest
from scipy import integrate, stats
from sklearn.neighbors import NearestNeighbors

from core.grouping.estimator import E2LSH
from core.grouping.hashing import PRIME, collision_chance, draw_family, fill_buckets, width_for
from core.grouping.neighbours import NeighbourIndex, search_quality
from core.grouping.toy import flat_toy


@pytest.mark.parametrize("distance", [0.1, 1.0, 4.0, 30.0])
def test_closed_form_is_the_defining_integral(distance):
    def density(gap):
        return 2 / distance * stats.norm.pdf(gap / distance) * (1 - gap / 3)

    assert collision_chance(distance, 3.0) == pytest.approx(integrate.quad(density, 0, 3)[0], abs=1e-7)


@pytest.mark.parametrize(("distance", "hashes"), [(0.5, 1), (2.0, 1), (6.0, 1), (0.5, 4), (1.5, 3)])
def test_collision_rates_match_the_closed_form(distance, hashes):
    rng = np.random.default_rng(0)
    start, step = rng.normal(size=(2, 10))
    pair = np.stack([start, start + distance * step / np.linalg.norm(step)])
    members = fill_buckets(draw_family(10, hashes, 20_000, 3.0, rng), pair)[1]
    met = members[:, 0] == members[:, 1]
    assert met.mean() == pytest.approx(collision_chance(distance, 3.0, hashes), abs=0.012)
    assert met.reshape(-1, 4).any(1).mean() == pytest.approx(collision_chance(distance, 3.0, hashes, 4), abs=0.025)


def test_width_for_inverts_the_closed_form():
    assert collision_chance(2.0, width_for(2.0, 0.4, 5), 5) == pytest.approx(0.4, abs=0.005)


def test_hash1_and_hash2_are_equations_6_and_7():
    rng = np.random.default_rng(1)
    family, points = draw_family(5, 16, 3, 0.01, rng), 50 * rng.normal(size=(20, 5))
    slots, prints = family.addresses(points, 101)
    for table, row in np.ndindex(slots.shape):
        key = [int(value) for value in family.keys(points)[table, :, row]]
        first, second = (sum(int(r) * a for r, a in zip(rs, key, strict=True)) % PRIME for rs in family.multipliers)
        assert (slots[table, row], prints[table, row]) == (first % 101, second)


@pytest.mark.parametrize("count", [1, 3, 200])
def test_tables_behave_as_dictionaries_of_keys(count):
    rng = np.random.default_rng(2)
    family, stored, asked = draw_family(3, 2, 9, 2.0, rng), rng.normal(size=(count, 3)), 2 * rng.normal(size=(300, 3))
    buckets, members = fill_buckets(family, stored)
    for table, found in enumerate(buckets.find(asked)):
        known = dict(zip(map(tuple, family.keys(stored)[table].T), members[table], strict=True))
        assert found.tolist() == [known.get(tuple(key), -1) for key in family.keys(asked)[table].T]


def test_queries_find_most_exact_neighbours_among_few_candidates():
    rng = np.random.default_rng(3)
    points = rng.normal(size=(3050, 5)) @ rng.normal(size=(5, 40)) + 100
    stored, asked = points[50:], points[:50]
    hashed = E2LSH().fit(stored)
    distances, found = hashed.kneighbors(asked, 5)
    exact = NearestNeighbors(n_neighbors=5).fit(stored).kneighbors(asked)[1]
    assert np.mean([np.isin(a, b).mean() for a, b in zip(exact, found, strict=True)]) > 0.85
    assert distances[:, 0] == pytest.approx(np.linalg.norm(stored[found[:, 0]] - asked, axis=1), abs=1e-3)
    assert search_quality(hashed._index[0]).examined[-1] < 0.1
    assert (hashed.kneighbors(asked + 1e4)[1] == -1).all()


def test_reported_recall_is_that_of_real_queries():
    rng = np.random.default_rng(4)
    points = rng.normal(size=(80, 6))
    index = NeighbourIndex.build(draw_family(6, 4, 5, 4.0, rng), points)
    exact, found = NearestNeighbors(n_neighbors=10).fit(points).kneighbors()[1], index.query(points, 11)[1]
    recall = np.mean([np.isin(a, b).mean() for a, b in zip(exact, found, strict=True)])
    assert 0.2 < recall < 0.9 and search_quality(index).recall[-1] == pytest.approx(recall)


def test_the_toy_draws_the_lines_and_cells_of_its_hashes():
    toy = flat_toy(1.0, 3, 4)
    family = toy.groups.buckets.family
    for lines, direction, offset in zip(toy.lines(1, 7), family.directions[1], family.offsets[1], strict=True):
        values = (lines @ direction + offset) / family.width
        assert values == pytest.approx(values.round(), abs=1e-4)
    corners = toy.cell(1, toy.points[5], 7)
    inside = corners + 0.01 * (toy.points[5] - corners)
    assert (family.keys(inside)[1] == family.keys(toy.points[[5]])[1]).all()
