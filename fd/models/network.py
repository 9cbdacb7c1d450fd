"""The base of the classifiers that are trained by gradient descent."""

from typing import Any

import torch
from torch import Tensor

from fd.errors import InputError, require_count, require_number
from fd.models.base import Classifier, Task


class Network(Classifier):
    def __init__(self, task: Task, lr: float = 1e-3, batch_size: int = 64) -> None:
        super().__init__(task)
        require_number("model.lr", lr, least=0)
        require_count("model.batch_size", batch_size, least=2)
        self.lr = lr
        self.batch_size = batch_size

    def fixed(self, inputs: Tensor) -> Tensor:
        """A first stage of `forward` that learns nothing, and so is computed once before training."""
        return inputs

    def trainable(self, features: Tensor) -> Tensor:
        """The rest of `forward`."""
        return self(features)

    def pretrain(self, inputs: Tensor) -> None:
        """Whatever the network learns from the training inputs alone, before it sees a label."""

    def optimiser(self, steps: int) -> tuple[torch.optim.Optimizer, Any]:
        """The optimiser, and a scheduler that is stepped after each of the `steps` batches."""
        optimiser = torch.optim.Adam(self.parameters(), self.lr, fused=True)
        return optimiser, torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)


def require_image(task: Task, model: str) -> None:
    if len(task.shape) != 3:
        raise InputError(
            f"model={model} needs an image, but this input has shape {task.shape}. Use input=sdp, gaf, stft, "
            "wavelet, grayscale or order, or another model: cnn1d, bp, dbn, sae, svm, random_forest, "
            "deep_forest."
        )
