import numpy as np
import pytest

from fd.evaluation.metrics import classification_scores
from fd.evaluation.uncertainty import Resampled

CLASSES = ("normal", "inner", "outer")


def run(skills, windows=20, seed=0, named=True):
    """A bearing for each skill: the chance that a window of it is called rightly."""
    rng = np.random.default_rng(seed)
    bearings = np.repeat(np.arange(len(skills)), windows)
    labels = bearings % 3
    called = np.where(rng.random(len(labels)) < np.array(skills)[bearings], labels, (labels + 1) % 3)
    probabilities = (np.eye(3)[called] + rng.integers(1, 9, (len(labels), 3)) / 10) / 3
    names = bearings.astype(str)
    return {
        "probabilities": probabilities,
        "labels": labels,
        "classes": np.array(CLASSES),
        "recordings": names,
        "bearings": names if named else np.full(len(names), ""),
    }


def test_a_draw_scores_as_its_windows_would():
    one, weights = run(np.linspace(0.2, 1, 9)), np.array([2.0, 0, 1, 1, 3, 0, 0, 1, 1])
    groups = np.random.default_rng(0).permutation(9)
    rows = np.repeat(np.arange(len(one["labels"])), weights[groups[one["bearings"].astype(int)]].astype(int))
    expected = classification_scores(one["probabilities"][rows], one["labels"][rows], CLASSES)
    for key, values in Resampled([one]).scores(weights[None]).items():
        assert values[0] == pytest.approx(expected[key]), key


def width(one):
    low, high = Resampled([one]).intervals()["balanced_accuracy"]
    return high - low


def test_more_bearings_narrow_an_interval_and_more_windows_do_not():
    skills = [1, 0.2, 1, 0.3, 1, 0.2]
    assert width(run(skills, windows=500)) > 0.8 * width(run(skills)) > 0.3
    assert width(run(skills * 50)) < 0.1


def test_intervals_cover_the_true_score():
    rng = np.random.default_rng(0)
    found = [Resampled([run(rng.beta(3, 1, 24), 5, seed)]).intervals()["accuracy"] for seed in range(60)]
    assert np.mean([low <= 0.75 <= high for low, high in found]) > 0.85


def test_a_score_of_one_bearing_has_no_interval():
    intervals = Resampled([run([0.5, 0.5, 0.5])]).intervals()
    assert "accuracy" in intervals and "false_alarm_rate" not in intervals
    assert Resampled([run([0.5])]).intervals() == {}


def test_recordings_stand_in_for_bearings_that_are_not_stated():
    resampled = Resampled([run([1, 0, 1, 1], named=False)])
    assert (resampled.kind, resampled.count) == ("recordings", 4)


def p_value(first, second):
    return Resampled([second]).p_value(Resampled([first]), "balanced_accuracy")


def test_the_paired_test_counts_bearings():
    assert p_value(run([0.7] * 9), run([0.7] * 9)) == 1
    assert p_value(run([0] * 6), run([1] * 6)) == pytest.approx(2 / 2**6)
    # Thousands of windows of a single bearing prove nothing.
    assert p_value(run([0] + [1] * 8, 2000), run([1] * 9, 2000)) > 0.5


def test_equal_methods_are_seldom_told_apart():
    skills = np.linspace(0.3, 0.9, 9)
    values = [p_value(run(skills, seed=seed), run(skills, seed=100 + seed)) for seed in range(60)]
    assert np.mean(np.array(values) < 0.05) <= 0.1
