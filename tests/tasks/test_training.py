from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.svm import SVC, SVR

from bioscripts.cabins import encode
from bioscripts.evaluate.experiment import encode as encode_dataset
from bioscripts.features.embeddings import Embeddings
from bioscripts.protein import SS3, SS8, SS_RULES, Protein, reduce_states
from bioscripts.svm.plan import Search
from bioscripts.svm.resources import Resources
from bioscripts.tasks.folds import assign_folds
from bioscripts.tasks.kinds import task_of
from bioscripts.tasks.residues import Residues
from bioscripts.tasks.settings import preset
from bioscripts.tasks.training import SVR_EPSILON, SVR_UNIT


def with_fold_scrambled(dataset, folds, fold):
    def scrambled(protein):
        return replace(protein, labels={name: values[::-1] for name, values in protein.labels.items()})

    return replace(
        dataset, proteins=[scrambled(p) if at == fold else p for p, at in zip(dataset.proteins, folds, strict=True)]
    )


def cross_validate(dataset, settings, folds=4):
    return encode_dataset(dataset, settings, Resources(2)).cross_validate(folds, Resources(2))


@pytest.mark.parametrize("folds", [3, 4])
@pytest.mark.parametrize(
    "settings",
    [
        preset("ss"),
        preset("ss", classic=True),
        preset("asa"),
        preset("ss", centres=30),
        preset("ss", centres=30, rank=8, epochs=1, companions=("asa",)),
    ],
    ids=["two stages", "classic", "cabins", "reduced set", "projected, with a companion"],
)
def test_a_folds_labels_never_reach_its_own_scores(small, settings, folds):
    honest = cross_validate(small, settings, folds)
    changed = cross_validate(with_fold_scrambled(small, honest.folds, 1), settings, folds)
    tested = honest.folds[Residues(small.proteins).chains] == 1
    np.testing.assert_array_equal(changed.scores[tested], honest.scores[tested])
    assert np.abs(changed.scores[~tested] - honest.scores[~tested]).max() > 0.05


def test_cabin_scores_are_libsvms_and_the_training_means(small):
    experiment = encode_dataset(small, preset("asa", classic=True), Resources(2))
    held_out, residues = experiment.cross_validate(4, Resources(2)), Residues(small.proteins)
    tested, rsa = held_out.folds[residues.chains] == 0, residues.labels("rsa")
    for cabin in (0, 3, 9):
        svc = SVC(C=1, gamma=0.1).fit(experiment.X[~tested], encode(rsa[~tested])[:, cabin])
        np.testing.assert_allclose(
            held_out.scores[tested, cabin], svc.decision_function(experiment.X[tested]), atol=0.01
        )
    is_alanine = residues.codes == 0
    np.testing.assert_allclose(held_out.scores[tested & is_alanine, 13], rsa[~tested & is_alanine].mean())


@pytest.mark.parametrize("task", ["ss", "asa"])
def test_a_trained_model_gives_what_cross_validation_gave(small, task):
    held_out = cross_validate(small, preset(task), folds=3)
    training = [protein for protein, fold in zip(small.proteins, held_out.folds, strict=True) if fold]
    predictor = encode_dataset(replace(small, proteins=training), preset(task, tolerance=1e-4), Resources(2)).train(
        Resources(2)
    )[task]
    index = held_out.folds.argmin()
    protein = small.proteins[index]
    expected = Residues(small.proteins).split(held_out.scores)[index]
    assert np.abs(predictor.scores(protein, predictor.outputs(protein, Embeddings(), 1)) - expected).mean() < 0.01


def test_unlabelled_residues_are_predicted_but_not_learned(small):
    def half_known(protein):
        return replace(protein, labels={"rsa": np.where(np.arange(len(protein)) % 2, np.nan, 95.0)})

    held_out = cross_validate(replace(small, proteins=list(map(half_known, small.proteins))), preset("asa"))
    np.testing.assert_allclose(held_out.decode()["rsa"], 95)


@pytest.mark.parametrize("present", ["HEC", "HC", "C"])
def test_three_state_labels_alone_even_with_states_missing(small, present):
    def coarse(protein):
        ss3 = protein.labels["ss3"]
        return replace(protein, labels={"ss3": np.where(np.isin(ss3, list(present)), ss3, "C")})

    columns = cross_validate(replace(small, proteins=list(map(coarse, small.proteins))), preset("ss")).decode()
    assert "ss8" not in columns
    assert set(columns["ss3"]) == set(present)


@given(arrays(float, (5, 8), elements=st.floats(0.01, 1)), st.sampled_from(list(SS_RULES)))
def test_ss3_is_the_most_probable_and_ss8_reduces_to_it(odds, rule):
    columns = task_of(preset("ss", rule=rule)).decode(odds / odds.sum(axis=1, keepdims=True), None)
    three = np.column_stack([columns[f"p_{state}"] for state in SS3])
    np.testing.assert_allclose(three.sum(axis=1), 1)
    assert columns["ss3"].tolist() == [SS3[best] for best in three.argmax(axis=1)]
    assert reduce_states(columns["ss8"], rule).tolist() == columns["ss3"].tolist()


def test_the_rules_differ_in_b():
    states = np.array([*SS8, ""])
    assert reduce_states(states, "classic").tolist() == [*"HHHECCCC", ""]
    assert reduce_states(states, "modern").tolist() == [*"HHHEECCC", ""]


@given(st.lists(st.text("AC", min_size=1, max_size=4), min_size=6, unique=True), st.integers(2, 6), st.integers(0, 9))
def test_folds_are_even_and_keep_copies_together_in_any_order(sequences, count, seed):
    folds = assign_folds([Protein("id", sequence) for sequence in sequences + sequences[::-1]], count, seed)
    assert folds.tolist() == folds[::-1].tolist()
    assert np.ptp(np.bincount(folds, minlength=count)) <= 2


def test_the_regression_baseline_is_libsvms(small):
    experiment = encode_dataset(small, preset("asa", classic=True), Resources(2))
    held_out, residues = experiment.cross_validate(3, Resources(2)), Residues(small.proteins)
    tested = held_out.folds[residues.chains] == 2
    svr = SVR(gamma=0.1, epsilon=SVR_EPSILON).fit(experiment.X[~tested], residues.labels("rsa")[~tested] / SVR_UNIT)
    (baseline,) = held_out.baselines.values()
    np.testing.assert_allclose(
        baseline[tested], np.clip(SVR_UNIT * svr.predict(experiment.X[tested]), 0, 100), atol=0.5
    )


@pytest.mark.parametrize("task", ["ss", "asa"])
def test_tuning_chooses_without_the_test_fold(small, task):
    def tune(dataset):
        experiment = encode_dataset(dataset, preset(task, classic=True), Resources(2))
        merits = experiment.search(Search("grid", [1e-3, 1, 3], [0.05, 0.1, 50], 0), 4, Resources(2))
        return experiment.test_choices(merits, "grid", Resources(2))

    honest = tune(small)
    assert all(C > 1e-3 and gamma < 50 for C, gamma in [honest.best, *honest.chosen])
    changed = tune(with_fold_scrambled(small, honest.held_out.folds, 1))
    tested = honest.held_out.folds[Residues(small.proteins).chains] == 1
    assert changed.chosen[1] == honest.chosen[1]
    np.testing.assert_array_equal(changed.held_out.scores[tested], honest.held_out.scores[tested])
    assert changed.merits != honest.merits
