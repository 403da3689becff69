import io
import subprocess
import sys

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import average_precision_score, confusion_matrix
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from core.base import storage
from core.base.errors import ShapewrightError
from core.mkl import gaussians
from core.mkl.centring import centre_in_place
from core.mkl.classifier import Classifier, fit_classifier
from core.mkl.combining import combine, geometric_mean
from core.mkl.comparison import try_method
from core.mkl.estimator import MKLClassifier
from core.mkl.evidence import explain
from core.mkl.least_squares import leave_photo_out, solve_least_squares
from core.mkl.settings import METHODS, MklSettings
from core.mkl.svm import rows_of, solve_svm
from core.mkl.validation import calibrate, split_by_photo
from core.mkl.weights import Recipe, WeightProblem, learn_weights


def two_kinds(count, classes=2, seed=0):
    """In the first kind only feature a shows the class, and in the second only b."""
    rng, fixed = np.random.default_rng(seed), np.random.default_rng(99)
    labels, kinds = np.arange(count) % classes, np.arange(count) // classes % 2
    features = {}
    for kind, name in enumerate("ab"):
        signal = np.eye(classes, 12)[labels] * 2 + 0.4 * rng.normal(size=(count, 12))
        own = np.where((kinds == kind)[:, None], signal, 1.5 * rng.normal(size=(count, 12)))
        features[name] = (own + 2 * kinds[:, None] * fixed.normal(size=12)).astype(np.float32)
    return features, labels, kinds


def fitted(features, labels, **changes):
    return fit_classifier(features, labels, MklSettings(**changes), rng=np.random.default_rng(0))


def small_problem(hadamard, groups=3, shrinkage=0.7):
    rng = np.random.default_rng(0)
    signs, member = np.repeat([1.0, -1.0], 20), np.arange(40) % groups
    base = np.stack([rbf_kernel(rng.normal(size=(40, 4)) + shift * signs[:, None]) for shift in (0, 0.3, 0.6)])
    centre_in_place(base, rng)
    recipe = Recipe(5, steps=60, shrinkage=shrinkage, hadamard=hadamard)
    return WeightProblem(base, signs, rng.uniform(2, 6, 40), member, np.bincount(member) / 40, recipe)


@pytest.mark.parametrize(("count", "dimensions"), [(60, 3), (900, 40), (900, 2)])
def test_the_svm_agrees_with_libsvm(count, dimensions):
    """Squared hinge loss is a hard margin on the kernel with 1 / cost added to its diagonal."""
    rng = np.random.default_rng(0)
    signs, costs = rng.choice([-1.0, 1.0], count, p=[0.7, 0.3]), rng.uniform(1, 5, count)
    kernel = rbf_kernel(rng.normal(size=(count, dimensions)) + signs[:, None] / dimensions**0.5)
    ours = solve_svm(rows_of(kernel.astype(np.float32)), signs, costs)
    theirs = SVC(kernel="precomputed", C=1e6, tol=1e-6).fit(kernel + np.diag(1 / costs), signs)
    assert ours.margins == pytest.approx(theirs.decision_function(kernel), abs=5e-3)
    assert ours.objective == pytest.approx(np.abs(theirs.dual_coef_).sum() / 2, rel=1e-3)


@pytest.mark.parametrize("hadamard", [0, 0.8])
def test_gradient_matches_finite_differences(hadamard):
    problem, betas = small_problem(hadamard), np.random.default_rng(1).uniform(0.2, 1, (3, 3))
    steps = 1e-6 * np.eye(9).reshape(9, 3, 3)
    numeric = [(problem.evaluate(betas + step)[0] - problem.evaluate(betas - step)[0]) / 2e-6 for step in steps]
    assert problem.evaluate(betas)[1].ravel() == pytest.approx(numeric, abs=1e-5)


def test_canonical_mkl_reaches_the_optimum_that_slsqp_finds():
    problem, equal = small_problem(0, groups=1, shrinkage=0), np.full((1, 3), 3**-0.5)
    betas, history, _ = learn_weights(problem, equal, np.arange(40))
    best = minimize(
        lambda weights: problem.evaluate(np.sqrt(weights.clip(0))[None])[0], equal[0] ** 2, method="SLSQP",
        bounds=[(0, 1)] * 3, constraints={"type": "eq", "fun": lambda weights: weights.sum() - 1},
    )  # fmt: skip
    assert (np.diff(history) < 0).all() and history[-1] == pytest.approx(best.fun, abs=2e-3)
    assert betas[0] ** 2 == pytest.approx(best.x, abs=0.05)


@pytest.mark.parametrize("hadamard", [0, 0.25, 4])
def test_the_combined_kernel_is_equation_2_and_positive_semidefinite(hadamard):
    problem = small_problem(hadamard)
    betas = np.random.default_rng(2).random((3, 3))[problem.groups]
    kernel = combine(problem.base, betas, betas, hadamard)
    linear = sum(np.outer(betas[:, m], betas[:, m]) * problem.base[m] for m in range(3))
    assert kernel == pytest.approx((linear + hadamard * linear**2) / (1 + hadamard))
    assert np.linalg.eigvalsh(kernel).min() > -1e-5


def test_gaussians_and_their_product_match_scikit_learn_in_blocks_and_half_precision(monkeypatch):
    monkeypatch.setattr(gaussians, "_BLOCK", 16)
    vectors = np.random.default_rng(0).normal(1e6, 3, (50, 7))
    gaussian, near = gaussians.fit_gaussian(vectors, 2), vectors - 1e6
    expected = rbf_kernel(near, gamma=1 / (2 * np.mean(((near[:, None] - near) ** 2).sum(2))))
    base = gaussians.training_kernels([gaussian, gaussian])
    for kernel in (base[0], gaussian.against(vectors), geometric_mean(base)):
        assert kernel == pytest.approx(expected, abs=1e-5)
    monkeypatch.setattr(gaussians, "_FULL_PRECISION_BYTES", 0)
    features, labels, _ = two_kinds(80)
    assert (fitted(features, labels).predict(features) == labels).all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("classes", [2, 3])
def test_every_method_learns_survives_storage_and_explains_itself(method, classes):
    (features, labels, _), (new, truth, _) = two_kinds(120, classes), two_kinds(120, classes, seed=1)
    file, classifier = io.BytesIO(), fitted(features, np.array(list("xyz"))[labels], method=method)
    storage.dump(classifier, file, kind="test", version=1)
    loaded = storage.load(Classifier, file, kind="test", version=1)
    assert np.array_equal(loaded.decision(new), classifier.decision(new))
    assert np.mean(loaded.predict(new) == np.array(list("xyz"))[truth]) > (0.55 if method == "single" else 0.7)
    assert loaded.weights.sum(2) == pytest.approx(1) and loaded.probabilities(new).sum(1) == pytest.approx(1)
    biases = [0.0] * (classes == 2) + [machine.bias for machine in loaded.model.machines]
    for verdict in explain(loaded, new)[:5]:
        logits = loaded.calibration.slope * np.array(biases) + loaded.calibration.offset * (np.arange(classes) > 0) * (
            classes == 2
        )
        assert verdict.prior == pytest.approx(logits[verdict.winner] - logits[verdict.rival], abs=1e-3)


def test_each_group_learns_its_own_kernel_and_beats_one_mix():
    (features, labels, kinds), (new, truth, _) = two_kinds(80), two_kinds(600, seed=1)
    grouped, shared = fitted(features, labels, tune=False, shrinkage=0.2), fitted(features, labels, method="mkl")
    assert all(grouped.weights[0, grouped.groups[kinds == kind], kind].mean() > 0.7 for kind in (0, 1))
    assert np.mean(grouped.predict(new) == truth) > np.mean(shared.predict(new) == truth) + 0.02


def test_copies_of_a_photo_do_not_flatter_held_out_margins():
    rng = np.random.default_rng(0)
    photos, labels = np.repeat(np.arange(60), 3), np.repeat(np.arange(60) % 2, 3)
    noise = {"a": rng.normal(size=(60, 50))[photos]}
    honest, leaky = (fit_classifier(noise, labels, photos=ids, rng=rng).held_out for ids in (photos, None))
    assert np.mean((honest > 0) == labels) < 0.7 < np.mean((leaky > 0) == labels)


def test_folds_keep_photos_whole_and_every_class_in_training():
    classes, photos = np.array([0] * 8 + [1] * 6 + [2]), np.array([0, 0, 1, 1, 2, 3, 4, 5, 5, 6, 7, 7, 8, 9, 10])
    folds = split_by_photo(classes, photos, 3, np.random.default_rng(0))
    assert all(len(set(folds[photos == photo])) == 1 for photo in photos) and folds[-1] == -1
    assert all(set(classes[folds != fold]) == {0, 1, 2} for fold in range(3))


def test_calibration_recovers_the_true_odds():
    rng = np.random.default_rng(0)
    margins = rng.normal(size=(20_000, 1))
    calibration, _ = calibrate(margins, (rng.logistic(size=20_000) < 3 * margins[:, 0] - 1).astype(int))
    assert (calibration.slope, calibration.offset) == pytest.approx((3, -1), abs=0.1)


def test_scores_match_scikit_learn():
    features, labels, _ = two_kinds(90, 3)
    base = gaussians.training_kernels([gaussians.fit_gaussian(rows, 3) for rows in features.values()])
    trial = try_method(base, labels, np.arange(90), MklSettings(method="single"))
    assert trial.average_precision == pytest.approx(average_precision_score(np.eye(3)[labels], trial.margins))
    assert (trial.confusion == confusion_matrix(labels, trial.predicted)).all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("labels", ["ab", "abc", "aaaab", "aaabbbc"])
def test_classes_of_one_example_and_constant_features_still_learn(method, labels):
    labels = np.array(list(labels))
    features = {"good": np.eye(3)[np.unique(labels, return_inverse=True)[1]], "flat": np.ones((len(labels), 4))}
    assert (fitted(features, labels, method=method).predict(features) == labels).all()


@pytest.mark.parametrize(
    ("features", "labels", "cause"),
    [({"a": np.eye(3)}, [1, 1, 1], "more than one class"), ({}, [0, 1], "at least one descriptor"),
     ({"a": np.eye(3)}, [0, 1], "each of the 2"), ({"a": np.full((2, 1), np.nan)}, [0, 1], "missing"),
     ({"a": np.ones((20_002, 1))}, [0, 1] * 10_001, "at most 20,000")],
)  # fmt: skip
def test_bad_input_gets_advice(features, labels, cause):
    with pytest.raises(ShapewrightError, match=cause):
        fitted(features, labels)


def test_the_estimator_makes_a_kernel_of_each_view():
    features, labels, _ = two_kinds(80)
    estimator = MKLClassifier(views=(12, 12)).fit(np.hstack(list(features.values())), labels)
    assert estimator.weights_.shape[2] == 2 and estimator.score(np.hstack(list(features.values())), labels) > 0.95


def test_the_command_imports_no_heavy_library():
    code = "import sys, core.cli.classify; print(list({'sklearn', 'pandas', 'plotly', 'torch'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "[]"


def test_leaving_a_photo_out_in_closed_form_equals_refitting():
    rng = np.random.default_rng(0)
    kernel, photos = rbf_kernel(rng.normal(size=(230, 5))), rng.integers(0, 9, 230)
    targets, costs = rng.uniform(-1, 1, 230), rng.uniform(1, 9, 230)
    margins = leave_photo_out(kernel, targets, costs, photos)
    for held in photos == np.arange(9)[:, None]:
        refit = solve_least_squares(rows_of(kernel), targets, costs * ~held)
        assert margins[held] == pytest.approx(refit.margins[held], abs=1e-7)
    # A large constant in the kernel is an unpenalised bias.
    ridge = KernelRidge(alpha=1, kernel="precomputed").fit(kernel + 1e6, targets, costs)
    fit = solve_least_squares(rows_of(kernel), targets, costs)
    assert fit.margins == pytest.approx(ridge.predict(kernel + 1e6), abs=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_grades_are_fitted_and_the_weights_follow_them(method):
    rng = np.random.default_rng(0)
    features = {"telling": rng.normal(size=(650, 2)), "noise": rng.normal(size=(650, 20))}
    grades = np.tanh(features["telling"][:, 0] - 0.5)
    classifier = fit_classifier(features, grades > 0, MklSettings(method=method), grades=grades, rng=rng)
    assert np.abs(classifier.decision(features) - grades).mean() < np.abs(classifier.held_out - grades).mean() < 0.15
    assert classifier.weights[0, :, 0].max() > 0.8 or method in ("average", "product")


@pytest.mark.parametrize("length", [2, 500])
def test_a_packed_kernel_stays_close_to_scikit_learns(length):
    known, new = np.random.default_rng(0).gamma(0.5, size=(2, 60, length))
    packed = gaussians.fit_gaussian(known, 1.0).packed()
    assert packed.against(new) == pytest.approx(rbf_kernel(new, known, gamma=packed.scale**2), abs=2e-3)
    assert packed.vectors.itemsize == (1 if length == 500 else 4)
