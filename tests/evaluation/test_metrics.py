import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics as reference

from fd.evaluation.metrics import classification_scores, fit_temperature, verdict_counts

CLASSES = ["normal", "inner", "outer"]


def test_scores_match_scikit_learn():
    rng = np.random.default_rng(0)
    labels = rng.choice(3, 200, p=[0.7, 0.2, 0.1])
    probabilities = softmax(np.eye(3)[labels] + rng.integers(3, size=(200, 3)), axis=1)
    scores, called = classification_scores(probabilities, labels, CLASSES), probabilities.argmax(axis=1)
    assert scores["balanced_accuracy"] == pytest.approx(reference.balanced_accuracy_score(labels, called))
    assert scores["macro_f1"] == pytest.approx(reference.f1_score(labels, called, average="macro"))
    assert scores["macro_auroc"] == pytest.approx(
        reference.roc_auc_score(labels, probabilities, multi_class="ovr")
    )
    assert scores["false_alarm_rate"] == pytest.approx(np.mean(called[labels == 0] != 0))
    assert scores["confusion"] == reference.confusion_matrix(labels, called).tolist()


def test_undefined_scores_are_none():
    scores = classification_scores(np.eye(3)[[1, 1]], np.array([1, 1]), CLASSES)
    assert (scores["macro_auroc"], scores["false_alarm_rate"], scores["balanced_accuracy"]) == (None, None, 1)


def test_verdicts_are_counted():
    pairs = [
        ("inner", "inner"),
        ("inner", "outer"),
        ("outer", "normal"),
        ("normal", "inner"),
        ("normal", "normal"),
    ]
    counts = verdict_counts([{"label": label, "verdict": verdict} for label, verdict in pairs])
    assert counts == {"right": 1, "wrong": 1, "missed": 1, "false_alarms": 1, "healthy": 2}


def test_the_temperature_undoes_overconfidence():
    rng = np.random.default_rng(0)
    logits = 2 * rng.standard_normal((5000, 3))
    labels = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    assert fit_temperature(softmax(3 * logits, axis=1), labels) == pytest.approx(3, rel=0.1)
