import numpy as np
import pytest
from scipy import stats
from sklearn.covariance import ledoit_wolf
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from core.statistics.anova import anova, anova_by_column, holm, indicators, pairwise_tests
from core.statistics.discriminant import cross_validate, discriminant, shrunken_covariance


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_one_column_is_the_ordinary_anova_and_regression(rng):
    groups = np.repeat([0, 1, 2], [10, 14, 20])
    values, sizes = rng.normal(size=44) + 0.4 * groups, rng.normal(size=44)
    ours = anova(values[:, None], indicators(groups), np.arange(44), 9999, rng)
    peer = stats.f_oneway(*(values[groups == group] for group in range(3)))
    assert (ours.f, ours.df) == (pytest.approx(peer.statistic), (2, 41))
    assert ours.p == pytest.approx(peer.pvalue, abs=0.01)
    line, ours = stats.linregress(sizes, values), anova(values[:, None], sizes[:, None], np.arange(44), 9999, rng)
    assert ours.r2 == pytest.approx(line.rvalue**2)
    assert ours.p == pytest.approx(line.pvalue, abs=0.02)


def test_many_columns_give_the_f_of_permanova_on_distances(rng):
    groups = np.repeat([0, 1, 2], [5, 7, 9])
    rows = rng.normal(size=(21, 40)) + 0.2 * groups[:, None]
    squares = np.square(rows[:, None] - rows).sum(axis=2) / 2
    total, within = (
        squares.sum() / 21,
        sum(squares[groups == g][:, groups == g].sum() / (groups == g).sum() for g in range(3)),
    )
    ours = anova(rows, indicators(groups), np.arange(21), 99, rng)
    assert (ours.r2, ours.f) == pytest.approx((1 - within / total, (total - within) / 2 / (within / 18)))


def test_few_units_give_the_exact_p(rng):
    groups, values = np.array([0, 1, 1, 0, 1, 0, 1, 1, 0]), rng.normal(size=9)
    peer = stats.permutation_test(
        (values[groups == 0], values[groups == 1]), lambda a, b: abs(a.mean() - b.mean()), alternative="greater"
    )
    assert anova(values[:, None], indicators(groups), np.arange(9), 999, rng).p == pytest.approx(peer.pvalue)


def test_groups_within_units_are_a_paired_test(rng):
    pairs = rng.normal(size=(15, 2)) + 5 * rng.normal(size=(15, 1)) + (0, 0.5)
    ours = anova(pairs.reshape(-1, 1), indicators(np.tile([0, 1], 15)), np.repeat(np.arange(15), 2), 9999, rng)
    peer = stats.ttest_rel(*pairs.T)
    assert (ours.f, ours.df) == (pytest.approx(peer.statistic**2), (1, 14))
    assert ours.p == pytest.approx(peer.pvalue, abs=0.02)


@pytest.mark.parametrize("layout", ["one a photo", "many a photo", "some photos mixed"])
def test_p_is_uniform_when_groups_do_not_differ(layout, rng):
    def p_values():
        units = np.repeat(np.arange(18), 1 if layout == "one a photo" else rng.integers(2, 20, 18))
        groups = np.where((units < 4) & (layout == "some photos mixed"), np.arange(len(units)), units) % 3
        rows = rng.normal(size=(len(units), 4)) + rng.normal(size=(18, 4))[units]
        return [anova(rows, indicators(groups), own, 99, rng).p for own in (units, np.arange(len(units)))]

    ours, naive = np.array([p_values() for _ in range(500)]).T
    # 99 permutations give p in steps of 0.01, which are smoothed out before the comparison.
    assert stats.kstest(ours - 0.01 * rng.random(500), "uniform").pvalue > 0.01
    assert layout == "one a photo" or (naive <= 0.05).mean() > 0.5


def test_corrected_p_holds_false_findings_and_spares_a_repeated_measure(rng):
    design, units = indicators(np.arange(30) % 2), np.arange(30)
    found = [
        min(p for _, p in anova_by_column(rng.normal(size=(30, 6)), design, units, 99, rng).values())
        for _ in range(200)
    ]
    assert np.mean(np.array(found) <= 0.05) < 0.09
    values = rng.normal(size=(30, 1))
    test, corrected = anova_by_column(np.tile(values, 3), design, units, 999, rng)[2]
    assert corrected == test.p


def test_missing_values_and_constant_columns(rng):
    groups, columns = np.arange(20) % 2, np.column_stack([rng.normal(size=20), np.full(20, 0.1)])
    columns[:3, 0] = np.nan
    results = anova_by_column(columns, indicators(groups), np.arange(20), 99, rng)
    assert list(results) == [0]
    assert results[0][0].f == pytest.approx(stats.f_oneway(columns[4::2, 0], columns[3::2, 0]).statistic)


def test_pairs_single_out_the_odd_group(rng):
    groups = np.arange(60) % 3
    pairs = pairwise_tests(rng.normal(size=(60, 5)) + (groups == 2)[:, None], groups, np.arange(60), 999, rng)
    assert [(pair.first, pair.second) for pair in pairs if pair.corrected_p < 0.05] == [(0, 2), (1, 2)]
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_discriminant_agrees_with_scikit_learn(rng):
    groups = rng.integers(0, 3, 900)
    rows = (rng.normal(size=(900, 4)) + 0.7 * groups[:, None]) @ rng.normal(size=(4, 4))
    np.testing.assert_allclose(shrunken_covariance(rows[:9]), ledoit_wolf(rows[:9], assume_centered=True)[0])
    training = np.arange(900) < 700
    peer = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto").fit(rows[training], groups[training])
    assert (discriminant(rows, groups)(training) == peer.predict(rows[~training])).mean() > 0.95


def test_noise_is_classified_at_chance(rng):
    groups = np.arange(200) % 2
    validation = cross_validate(discriminant(rng.normal(size=(200, 150)), groups), groups, np.arange(200)[None] % 5)
    assert validation.confusion.sum() == 200 and abs(validation.accuracy - 0.5) < 0.1
