"""The cascade of the `deep-forest` package, for comparison. Its licence allows non-commercial use only.

It needs an older Python than fd does, so it runs in the interpreter that `FD_DF21_PYTHON` names.
"""

import os
import pickle
import subprocess
import weakref
from typing import Any

import torch
from torch import Tensor

from fd.errors import InputError, require_count
from fd.models.base import Estimator, Examples, Task
from fd.models.forest import vote_logits
from fd.models.vectors import vectors

_REMEDY = (
    "Install deep-forest-py310 with Python 3.13 or older, and name that interpreter in FD_DF21_PYTHON. "
    "Or use model=deep_forest."
)
# Fits on the first message, and answers each with probabilities until fd closes the pipe.
_CASCADE = """
import pickle, sys
answers, sys.stdout = sys.stdout.buffer, sys.stderr
from deepforest import CascadeForestClassifier
settings, *training = pickle.load(sys.stdin.buffer)
cascade = CascadeForestClassifier(**settings, verbose=0)
cascade.fit(*training)
answers.write(pickle.dumps(None))
while answers.flush() or sys.stdin.buffer.peek():
    answers.write(pickle.dumps(cascade.predict_proba(pickle.load(sys.stdin.buffer))))
"""


class Df21(Estimator):
    """It has no scanning, and its out-of-bag class vectors know nothing of overlapping windows."""

    saveable = False  # the package saves only with pickle

    def __init__(self, task: Task, trees: int = 100, max_levels: int = 10) -> None:
        super().__init__(task)
        require_count("model.trees", trees)
        require_count("model.max_levels", max_levels)
        if not (python := os.environ.get("FD_DF21_PYTHON")):
            raise InputError(f"model=df21 needs an environment of its own. {_REMEDY}")
        self.python, self.settings = python, {"n_trees": trees, "max_layers": max_levels}

    def fit(self, train: Examples, class_weights: Tensor | None, seed: int) -> None:
        self.present, labels = train.labels.unique(return_inverse=True)
        settings = self.settings | {"random_state": seed, "n_jobs": torch.get_num_threads()}
        weights = None if class_weights is None else class_weights[train.labels].double().numpy()
        pipe = subprocess.PIPE
        self._process: Any = subprocess.Popen([self.python, "-c", _CASCADE], stdin=pipe, stdout=pipe)
        weakref.finalize(self, self._process.communicate)
        self._ask((settings, vectors(train.inputs, self.task).numpy(), labels.numpy(), weights))

    def forward(self, inputs: Tensor) -> Tensor:
        shares = torch.zeros(len(inputs), self.task.classes)
        predicted = self._ask(vectors(inputs, self.task).numpy(force=True))
        shares[:, self.present] = torch.from_numpy(predicted).float()
        return vote_logits(shares.unsqueeze(1)).to(inputs.device)

    def _ask(self, message: object) -> Any:
        try:
            pickle.dump(message, self._process.stdin, protocol=4)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (OSError, EOFError) as error:
            raise InputError(f"model=df21 failed in {self.python} ({error}). {_REMEDY}") from error
