import numpy as np

from fd.evaluation.scoring import Predictions
from fd.papers.without import scores


def test_one_files_windows_are_left_out():
    called, verdicts = np.eye(2)[[0, 1, 0, 0, 0, 1]], [{"name": "174.mat:DE"}, {"name": "1174.mat:DE"}]
    predictions = Predictions(called, np.array([1, 1, 0, 0, 0, 0]), verdicts, np.array([0, 0, 1, 1, 1, 1]))
    assert scores(predictions, "174.mat") == {"accuracy_without": 0.75}
