from functools import partial

import numpy as np
import pytest
from sklearn import decomposition
from sklearn.linear_model import LinearRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KernelCenterer
from sklearn.utils.estimator_checks import check_estimator

from core.deformation.components import fit_kernel
from core.deformation.estimators import PCA, KernelPCA
from core.deformation.kernels import Kernel
from core.deformation.settings import PREIMAGES


def table(count, seed=0):
    return np.random.default_rng(seed).normal(1, (3, 2, 1.4, 1, 0.5), (count, 5))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [PCA(), KernelPCA()], ids=repr)
def test_scikit_learn_accepts_it(estimator):
    check_estimator(estimator)


@pytest.mark.parametrize("count", [40, 400], ids=["dense", "lanczos"])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"sigma": 4}, {"kernel": "rbf", "gamma": 1 / 32}),
        ({"kernel": "polynomial", "degree": 3}, {"kernel": "poly", "degree": 3, "gamma": 1, "coef0": 0}),
        ({"kernel": "linear"}, {"kernel": "linear"}),
    ],
)
def test_new_rows_score_as_in_scikit_learn(ours, theirs, count):
    model = KernelPCA(4, **ours).fit(table(count))
    peer = decomposition.KernelPCA(4, eigen_solver="dense", **theirs).fit(table(count))
    np.testing.assert_allclose(model.transform(table(9, 1)), peer.transform(table(9, 1)), rtol=1e-6, atol=1e-7)
    np.testing.assert_allclose(model.model_.variances * count, peer.eigenvalues_)


@pytest.mark.parametrize("preimage", PREIMAGES)
def test_the_linear_kernel_is_pca(preimage):
    linear, kernel = PCA(3).fit(table(50)), KernelPCA(3, kernel="linear", preimage=preimage).fit(table(50))
    scores = linear.transform(table(9, 1))
    np.testing.assert_allclose(kernel.transform(table(9, 1)), scores, atol=1e-9)
    np.testing.assert_allclose(kernel.explained_variance_ratio_, linear.explained_variance_ratio_)
    peer = decomposition.PCA(3).fit(table(50))
    expected = peer.inverse_transform(peer.transform(table(9, 1)))
    np.testing.assert_allclose(linear.inverse_transform(scores), expected, atol=1e-9)
    np.testing.assert_allclose(kernel.inverse_transform(scores), expected, atol=1e-6)


@pytest.mark.parametrize("preimage", ["fixed-point", "distances"])
@pytest.mark.parametrize("kernel", ["gaussian", "polynomial"])
def test_with_every_mode_a_training_row_is_its_own_preimage(kernel, preimage):
    rows = table(15)
    model = KernelPCA(20, kernel=kernel, preimage=preimage).fit(rows)
    assert model.n_components_ == 14
    np.testing.assert_allclose(model.inverse_transform(model.transform(rows)), rows, atol=1e-4)


def test_the_approximate_kernel_is_close_to_the_exact_one():
    rows, kernel = table(600), Kernel("gaussian", 6)
    exact, _ = fit_kernel(rows, kernel, 4)
    approximate, scores = fit_kernel(rows, kernel, 4, rows[:150])
    np.testing.assert_allclose(approximate.scores(rows), scores, atol=1e-6)
    np.testing.assert_allclose(scores, exact.scores(rows), atol=5e-3)
    assert approximate.total == pytest.approx(exact.total, rel=1e-3)


@pytest.mark.parametrize("form", ["named", "precomputed", "by rows", "by tables"])
def test_the_eigenproblem_is_exposed_for_any_form_of_kernel(form):
    rows, new, gaussian = table(30), table(9, 1), partial(rbf_kernel, gamma=1 / 32)
    kernels = {"named": "gaussian", "by rows": lambda x, y: np.exp(-np.sum((x - y) ** 2) / 32), "by tables": gaussian}
    given, asked = (gaussian(rows), gaussian(new, rows)) if form == "precomputed" else (rows, new)
    model = KernelPCA(4, kernel=kernels.get(form, form), sigma=4).fit(given)
    peer = decomposition.KernelPCA(4, kernel="rbf", gamma=1 / 32).fit(rows)
    np.testing.assert_allclose(model.transform(asked), peer.transform(new), atol=1e-9)
    np.testing.assert_allclose(model.eigenvalues_, peer.eigenvalues_)
    np.testing.assert_allclose(model.eigenvectors_, peer.eigenvectors_, atol=1e-9)
    np.testing.assert_allclose(model.centred_gram_, KernelCenterer().fit_transform(gaussian(rows)), atol=1e-12)
    if form != "precomputed":
        assert np.abs(model.inverse_transform(model.transform(rows)) - rows).mean() < 0.6


def test_a_precomputed_kernel_cross_validates():
    rows = table(40)
    pipeline = make_pipeline(KernelPCA(5, kernel="precomputed"), LinearRegression())
    assert cross_val_score(pipeline, rows @ rows.T, rows[:, 0], cv=2).min() > 0.999
    with pytest.raises(ValueError, match="square"):
        KernelPCA(kernel="precomputed").fit(rows)
