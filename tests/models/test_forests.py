import os
import sys

import numpy as np
import pytest
import safetensors.torch
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from fd.components import build
from fd.errors import InputError
from fd.models.base import Classifier, Examples, Task
from fd.models.deep_forest import DeepForest
from fd.models.folds import purged_folds
from fd.models.forest import Forests
from fd.models.growing import Table, capped, grow, votes
from fd.models.random_forest import RandomForest
from fd.models.svm import Svm

SMALL = [
    {"name": "random_forest", "trees": 30},
    {"name": "random_forest", "trees": 30, "extra_trees": True},
    {"name": "svm"},
    {"name": "deep_forest", "trees": 15, "scan_trees": 9, "max_levels": 4},
]


def examples(features, labels, hop=100):
    starts = hop * np.arange(len(labels))
    spans = np.stack([np.zeros_like(starts), starts, starts + 100], axis=1)
    return Examples(torch.as_tensor(features).float(), torch.as_tensor(labels), spans)


def problem(classes=5, features=8, separation=3.0):
    """300 training and 300 test rows."""
    x, y = make_classification(
        600,
        features,
        n_informative=6,
        n_classes=classes,
        n_clusters_per_class=1,
        class_sep=separation,
        random_state=0,
    )
    return examples(x[:300], y[:300]), examples(x[300:], y[300:])


def accuracy(model, test):
    return (model(test.inputs).argmax(dim=1) == test.labels).float().mean().item()


@pytest.mark.parametrize("model_settings", SMALL)
def test_learns_repeats_and_survives_safetensors(model_settings):
    train, test = problem()
    task = Task((8,), 6)  # the sixth class has no example
    model, again, loaded = (build(Classifier, model_settings, task) for _ in range(3))
    model.fit(train, None, seed=0)
    threads = torch.get_num_threads()
    torch.set_num_threads(threads + 1)
    try:
        again.fit(train, None, seed=0)
    finally:
        torch.set_num_threads(threads)
    loaded.load_state_dict(safetensors.torch.load(safetensors.torch.save(model.state_dict())))
    assert accuracy(model, test) > 0.85
    assert model(test.inputs).softmax(dim=1)[:, 5].max() < 1e-3
    torch.testing.assert_close(again(test.inputs), model(test.inputs))
    assert torch.equal(loaded(test.inputs), model(test.inputs))


@pytest.mark.parametrize("model_settings", SMALL[:3])
def test_class_weights_settle_a_tie(model_settings):
    tie = examples(np.zeros((40, 8)), np.arange(40) % 2)
    for weights in [1.0, 5.0], [5.0, 1.0]:
        model = build(Classifier, model_settings, Task((8,), 2))
        model.fit(tie, torch.tensor(weights), seed=0)
        assert model(tie.inputs[:1]).argmax() == np.argmax(weights)


@pytest.mark.parametrize("kind", ["random", "extra", "completely_random"])
def test_flat_arrays_answer_as_the_trees_do(kind):
    rng = np.random.default_rng(0)
    # Neighbouring float32 values put thresholds where rounding matters; repeats make mixed leaves.
    features = (1000 + rng.integers(6, size=(1200, 3)) * np.spacing(np.float32(1000))).astype(np.float32)
    trees = grow(kind, 140, Table(features, rng.integers(4, size=1200), 4), np.arange(300), rng)
    forests = Forests(4)
    forests.keep([trees[:70], trees[70:]])
    expected = np.stack([votes(trees[:70], features), votes(trees[70:], features)], axis=1)
    np.testing.assert_allclose(forests(torch.from_numpy(features)), expected, atol=1e-5)


@pytest.mark.parametrize("peer", [RandomForestClassifier, ExtraTreesClassifier])
def test_probabilities_are_those_of_scikit_learns_forests(peer):
    train, test = problem(separation=1.0)
    model = RandomForest(Task((8,), 5), extra_trees=peer is ExtraTreesClassifier)
    model.fit(train, None, seed=0)
    expected = peer(300, random_state=0).fit(train.inputs.numpy(), train.labels.numpy())
    difference = model(test.inputs).softmax(dim=1).numpy() - expected.predict_proba(test.inputs.numpy())
    assert np.abs(difference).mean() < 0.025  # the noise of 300 votes


@pytest.mark.parametrize(
    ("buffer", "value"),
    [("jump", -1), ("jump", 10**6), ("column", 8), ("roots", -1), ("shares", float("nan"))],
)
def test_damaged_trees_are_refused(buffer, value):
    model = RandomForest(Task((8,), 5), trees=2)
    model.fit(problem()[0], None, seed=0)
    state = model.state_dict()
    state[f"forest.{buffer}"][0] = value
    with pytest.raises(ValueError, match="do not fit"):
        RandomForest(model.task).load_state_dict(state)


def test_capping_spares_the_rare_classes():
    labels = np.repeat([0, 1, 2], [500, 7, 100])
    assert np.bincount(labels[capped(labels, 67, np.random.RandomState(0))]).tolist() == [30, 7, 30]


@pytest.mark.parametrize("classes", [2, 5])
def test_svm_margins_are_scikit_learns(classes):
    train, test = problem(classes, separation=1.0)
    model = Svm(Task((8,), classes))
    model.fit(train, None, seed=0)
    peer = make_pipeline(StandardScaler(), SVC(C=10, decision_function_shape="ovo"))
    expected = peer.fit(train.inputs.numpy(), train.labels.numpy()).decision_function(test.inputs.numpy())
    margins = model.margins(test.inputs)[:, *torch.triu_indices(classes, classes, 1)]
    np.testing.assert_allclose(margins, -expected[:, None] if classes == 2 else expected, atol=0.01)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    st.lists(
        st.tuples(st.integers(0, 2), st.integers(-1, 2), st.integers(0, 300), st.integers(1, 60)), min_size=1
    ),
    st.integers(2, 5),
)
def test_folds_drop_exactly_the_overlapping_windows(rows, count):
    labels = np.array([row[0] for row in rows])
    spans = np.array([(source, start, start + length) for _, source, start, length in rows])
    folds = purged_folds(labels, spans, count)
    assert sorted(np.concatenate([fold.held for fold in folds])) == list(range(len(rows)))
    for train, held in folds:
        apart = [
            row
            for row, (source, start, end) in enumerate(spans)
            if row not in held
            and not any(source == s >= 0 and start < e and b < end for s, b, e in spans[held])
        ]
        assert train.tolist() == apart


def test_overlap_does_not_flatter_the_cascade():
    # Running means of noise: neighbours are alike, and the labels mean nothing.
    noise = np.random.default_rng(0).standard_normal((1219, 8))
    features = np.lib.stride_tricks.sliding_window_view(noise, 20, axis=0).mean(axis=2)
    train = examples(features, np.arange(1200) // 10 % 2, hop=5)
    model = DeepForest(Task((8,), 2), grains=[], trees=15, max_levels=1)
    model.fit(train, None, seed=0)
    assert model.scores[0] < 0.57
    shuffled = np.random.default_rng(0).permutation(train.spans)
    shuffled[:, 2] = shuffled[:, 1] + 1
    model.fit(Examples(train.inputs, train.labels, shuffled), None, seed=0)
    assert model.scores[0] > 0.6


def test_the_papers_vector_lengths_and_stopping():
    train, _ = problem(separation=1.0)
    model = DeepForest(Task((8,), 5), trees=15, scan_trees=6, max_levels=30)
    model.fit(train, None, seed=0)
    assert [grain.shape[1] for grain in model.scan(train.inputs)] == [70, 60, 50]
    widths = [int(level.width) for level in model.levels if level.grown]
    assert len(widths) == np.argmax(model.scores) + 1 == len(model.scores) - 3
    assert widths[:5] == [70, 90, 80, 70, 90]


def test_many_features_do_not_lengthen_the_grains():
    train, _ = problem(features=400)
    model = DeepForest(Task((400,), 5), trees=3, scan_trees=3, max_levels=1)
    model.fit(train, None, seed=0)
    assert [grain.shape[1] for grain in model.scan(train.inputs)] == [80, 80, 80]
    assert all(set(windows.flat) == set(range(400)) for windows in model.windows)


def test_signal_too_short_for_folds_gives_one_level_and_says_so(caplog):
    train, test = problem()
    model = DeepForest(Task((8,), 5), trees=15)
    model.fit(examples(train.inputs, train.labels, hop=0), None, seed=0)
    assert "too little signal" in caplog.text
    assert accuracy(model, test) > 0.85


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("svm", "C", 0),
        ("random_forest", "trees", 0),
        ("deep_forest", "folds", 1),
        ("deep_forest", "grains", [2, 3]),
    ],
)
def test_bad_settings_are_refused(name, key, value):
    with pytest.raises(InputError, match=f"model.{key}="):
        build(Classifier, {"name": name, key: value}, Task((8,), 2))


STAND_IN = """
from sklearn.linear_model import LogisticRegression

def CascadeForestClassifier(n_trees, max_layers, random_state, n_jobs, verbose):
    print("what a package prints is no answer")
    return LogisticRegression(C=1000)
"""


def test_df21_learns_in_the_interpreter_that_is_named(tmp_path, monkeypatch):
    """With the real package if FD_DF21_PYTHON is set."""
    if "FD_DF21_PYTHON" not in os.environ:
        (tmp_path / "deepforest.py").write_text(STAND_IN)
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("FD_DF21_PYTHON", sys.executable)
    train, test = problem()
    model = build(Classifier, {"name": "df21", "trees": 20, "max_levels": 2}, Task((8,), 6))
    model.fit(train, torch.ones(6), seed=0)
    assert accuracy(model, test) > 0.85


@pytest.mark.parametrize("python", ["", sys.executable], ids=["unnamed", "without the package"])
def test_df21_says_how_to_install_it(python, monkeypatch):
    monkeypatch.setenv("FD_DF21_PYTHON", python)
    with pytest.raises(InputError, match="Install deep-forest-py310"):
        build(Classifier, {"name": "df21"}, Task((8,), 6)).fit(problem()[0], None, seed=0)
