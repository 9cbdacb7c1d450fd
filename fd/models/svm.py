"""A support vector machine with a Gaussian kernel, on standardised features."""

import numpy as np
import torch
from torch import Tensor

from fd.errors import InputError
from fd.models.base import Estimator, Examples, Task
from fd.models.growing import capped
from fd.models.vectors import scaling, vector_size, vectors

_MOST_ROWS = 6000  # time and memory grow with the square of the rows
_NEVER = -30.0  # the logit of a class that had no training example


class Svm(Estimator):
    """One machine per pair of classes. A class's logit follows its margin in its hardest duel."""

    mean: Tensor  # (features,)
    deviation: Tensor  # (features,)
    support: Tensor  # (vectors, features), standardised
    weights: Tensor  # (vectors, classes): a vector's weight for its own class against each other
    owners: Tensor  # (vectors,) the class of each
    bias: Tensor  # (classes, classes)

    def __init__(self, task: Task, C: float = 10.0, gamma: float | None = None) -> None:
        super().__init__(task)
        self.C = C
        self.gamma = 1 / vector_size(task) if gamma is None else gamma
        for key, value in ("C", self.C), ("gamma", self.gamma):
            if not isinstance(value, int | float) or not value > 0:
                raise InputError(f"model.{key}={value} is not valid. Give a number above 0.")
        for name in ("mean", "deviation", "support", "weights", "owners", "bias"):
            self.register_buffer(name, torch.zeros(0))

    def fit(self, train: Examples, class_weights: Tensor | None, seed: int) -> None:
        from sklearn.svm import SVC

        rows = torch.from_numpy(capped(train.labels.numpy(), _MOST_ROWS, np.random.RandomState(seed)))
        features, labels = vectors(train.inputs[rows], self.task), train.labels[rows]
        self.mean, self.deviation = scaling(features)
        self.support = (features - self.mean) / self.deviation
        # The kernel is computed here because libsvm's own loop is slow on long vectors.
        machine = SVC(C=self.C, kernel="precomputed").fit(
            self._kernel(self.support).double().numpy(),
            labels.numpy(),
            sample_weight=None if class_weights is None else class_weights[labels].numpy(),
        )
        chosen, present = torch.from_numpy(machine.support_).long(), torch.from_numpy(machine.classes_)
        self.support, self.owners = self.support[chosen], labels[chosen]

        # libsvm lists a vector's weights against the other classes in order, leaving out its own.
        self.weights = torch.zeros(len(chosen), self.task.classes)
        for label in present:
            own = (self.owners == label).nonzero()
            self.weights[own, present[present != label]] = (
                torch.tensor(machine.dual_coef_.T).float().abs()[own[:, 0]]
            )
        first, second = present[torch.triu_indices(len(present), len(present), 1)]
        # For two classes alone, scikit-learn turns libsvm's sign round.
        intercepts = torch.tensor(machine.intercept_).float() * (-1 if len(present) == 2 else 1)
        self.bias = torch.full((self.task.classes,) * 2, _NEVER)
        self.bias[present] = -_NEVER
        self.bias[first, second], self.bias[second, first] = intercepts, -intercepts

    def forward(self, inputs: Tensor) -> Tensor:
        # Doubled, a row on its margin has a probability of 0.98 against its rival.
        return torch.cat([2 * self.margins(part).amin(dim=2) for part in inputs.split(1024)])

    def margins(self, inputs: Tensor) -> Tensor:
        """`(batch, classes, classes)`: by how much each class beats each other."""
        kernel = self._kernel((vectors(inputs, self.task) - self.mean) / self.deviation)
        owned = [self.owners == label for label in range(self.task.classes)]
        pulls = torch.stack([kernel[:, own] @ self.weights[own] for own in owned], dim=1)
        return pulls - pulls.transpose(1, 2) + self.bias

    def _kernel(self, standardised: Tensor) -> Tensor:
        return torch.cdist(standardised, self.support).square_().mul_(-self.gamma).clamp_(min=-60).exp_()
