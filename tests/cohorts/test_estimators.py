from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.ensemble import RandomForestClassifier
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import ElasticNet
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from tumorlens.core.estimators import kernel, landmarks
from tumorlens.core.estimators.calibration import softmax
from tumorlens.core.estimators.forest import grow_forest
from tumorlens.core.estimators.kernel_ridge import GAMMA, fit_kernel_ridge, solve_ridge
from tumorlens.core.estimators.linear import ENTRY_Z, elastic_net, fit_logistic
from tumorlens.core.estimators.svm import fit_svm, solve_svm
from tumorlens.core.estimators.training_rows import TrainingRows
from tumorlens.core.stats.folds import patient_folds

NEW = np.random.default_rng(1).normal(size=(20, 12)).astype(np.float32) / 4


@pytest.mark.parametrize(("cost", "gamma"), [(1, 0.5), (100, 0.05)])
def test_svm_decision_values_equal_scikit_learns(rows, cost, gamma):
    plain = OneVsRestClassifier(SVC(C=cost, gamma=gamma, class_weight="balanced")).fit(rows.values, rows.classes)
    assert np.allclose(solve_svm(rows, cost, gamma).scores(NEW), plain.decision_function(NEW), atol=1e-8, rtol=0)


def test_forest_arrays_vote_as_scikit_learn_does(rows):
    plain = RandomForestClassifier(30, random_state=np.random.RandomState(3)).fit(rows.values, rows.classes)
    forest = grow_forest(rows, 30, 3)
    assert np.allclose(forest.votes(NEW), plain.predict_proba(NEW))
    at_roots = np.mean([tree.tree_.value[0, 0, 1] for tree in plain.estimators_])
    credited = forest.contributions(NEW, np.ones(20, int)).sum(axis=1)
    assert np.allclose(at_roots + credited, plain.predict_proba(NEW)[:, 1], atol=1e-5)


def test_held_out_ridge_scores_equal_refitting_without_the_patient(rows):
    paired = replace(rows, patients=np.arange(150) * 2 // 3)
    fit = solve_ridge(paired, 0.3, 40)
    targets = np.eye(3)[rows.classes]
    prior, gram = targets.mean(axis=0), np.exp(-GAMMA * cdist(rows.values, rows.values))
    for row in range(150 - len(fit.held_out), 150):
        kept = paired.patients != paired.patients[row]
        plain = KernelRidge(alpha=0.3, kernel="precomputed").fit(gram[kept][:, kept], targets[kept] - prior)
        assert np.allclose(fit.held_out[row - 150], plain.predict(gram[[row]][:, kept])[0] + prior, atol=1e-3)


@pytest.mark.parametrize("fit", [fit_kernel_ridge, fit_svm, fit_logistic])
def test_contributions_are_slope_times_departure(rows, fit):
    scorer, classes = fit(rows, 0), np.arange(20) % 3

    def lead(values):
        scores = scorer.scores(values.astype(np.float32))
        return scores[np.arange(20), classes] - scores.mean(axis=1)

    step = 0.02 * NEW * np.eye(12)[1]
    assert np.allclose(
        scorer.contributions(NEW, classes)[:, 1], (lead(NEW + step) - lead(NEW - step)) / 0.04, atol=0.02
    )


def test_a_large_cohort_is_split_for_the_svm_and_still_learns(rows, monkeypatch):
    monkeypatch.setattr(kernel, "MOST_KERNEL_ROWS", 60)
    training = rows.take(np.arange(110))
    assert sorted(map(len, kernel.shards(training, 0))) == [55, 55]
    assert (fit_svm(training, 0).scores(rows.values[110:]).argmax(axis=1) == rows.classes[110:]).mean() > 0.7


@pytest.mark.parametrize("count", [150, 18])  # more rows than columns, and fewer
def test_held_out_landmark_scores_equal_refitting_without_the_patient(rows, count):
    marks = landmarks.find_landmarks(rows, np.ones(150, bool), 0)
    paired = replace(rows, patients=np.arange(150) * 2 // 3).take(np.arange(count))
    *_, fit, _ = landmarks.solve_landmark_ridge(paired, marks, [0.01, 1, 0.1, 3])
    for row, scores in enumerate(fit.held_out(np.arange(6))):
        (plain,) = landmarks.solve_landmark_ridge(paired.take(paired.patients != paired.patients[row]), marks, [0.1])
        assert np.allclose(scores, plain.scorer.scores(rows.values[[row]])[0], atol=2e-3)


def test_a_large_cohort_gets_calibrated_landmarks():
    random = np.random.default_rng(0)
    classes = random.choice(3, 5200)
    values = (random.normal(size=(5200, 12)) + 1.5 * np.eye(3, 12)[classes]).astype(np.float32) / 4
    scorer = fit_kernel_ridge(TrainingRows(values[:3200], classes[:3200], np.arange(3200), 3), 0)
    probabilities, best = softmax(scorer.scores(values[3200:])), values[3200:, :3].argmax(axis=1) == classes[3200:]
    assert isinstance(scorer, landmarks.LandmarkScorer)
    assert (probabilities.argmax(axis=1) == classes[3200:]).mean() == pytest.approx(best.mean(), abs=0.02)
    assert probabilities.max(axis=1).mean() == pytest.approx(best.mean(), abs=0.04)


def test_a_capped_linear_term_takes_the_features_that_tell_the_classes_apart():
    random = np.random.default_rng(0)
    classes = random.choice(3, 3200)
    values = (random.normal(size=(3200, 40)) + np.eye(3, 40, 20)[classes]).astype(np.float32) / 6
    scorer = landmarks.fit_landmark_ridge(TrainingRows(values, classes, np.arange(3200), 3), 0, most_linear=3)
    assert np.flatnonzero(scorer.linear.any(axis=1)).tolist() == [20, 21, 22]


def test_elastic_net_equals_scikit_learns(rows):
    plain = ElasticNet(alpha=2 * ENTRY_Z / np.sqrt(150)).fit(scale(rows.values.astype(float)), scale(rows.classes == 1))
    assert plain.coef_[1] > 0
    assert np.allclose(elastic_net(rows)[:, 1], plain.coef_, atol=1e-3)


@given(st.lists(st.integers(0, 60), min_size=1, max_size=120), st.integers(0, 99))
def test_folds_keep_patients_whole_and_classes_even(patients, seed):
    patients = np.array(patients)
    folds = patient_folds(patients % 3, patients, 5, seed)
    assert all(len(set(folds[patients == patient])) == 1 for patient in patients)
    for number in range(3):
        sizes = [len(set(patients[(folds == fold) & (patients % 3 == number)])) for fold in range(5)]
        assert max(sizes) - min(sizes) <= 1
