"""What every classifier provides."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from fd.thinning import evenly


@dataclass(frozen=True)
class Task:
    """What a classifier is built for."""

    shape: tuple[int, ...]  # of one input
    classes: int
    picture: bool = False


@dataclass(frozen=True, eq=False)
class Examples:
    """Labelled inputs."""

    inputs: Tensor  # (examples, *shape), float32
    labels: Tensor  # (examples,), int64
    # (examples, 3): source recording, first sample, end. The source is -1 where there is no single one.
    spans: np.ndarray

    def __len__(self) -> int:
        return len(self.labels)

    def by_class[T](self, names: Iterable[T], most: int | None = None) -> dict[T, Tensor]:
        """The inputs of each class that has any, or `most` of them, evenly spread."""
        rows = {name: (self.labels == label).nonzero().flatten() for label, name in enumerate(names)}
        return {name: self.inputs[evenly(own, most or len(own))] for name, own in rows.items() if len(own)}


class Classifier(nn.Module):
    """Maps `(batch, *task.shape)` inputs to `(batch, classes)` logits.

    Built as `Model(task, **settings)`, raising `InputError` for a shape that it cannot take. All that it
    learns is in its state dict, so that every model is saved as plain tensors.
    """

    group: ClassVar[str] = "model"
    saveable: ClassVar[bool] = True

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.task = task

    def revise(self, train: Examples) -> dict[str, Any]:
        """Asked after training: any settings to change, with which the flow then trains a new model."""
        return {}


class Estimator(Classifier):
    """A classifier that fits itself, without gradients. It keeps what it learns in buffers."""

    def fit(self, train: Examples, class_weights: Tensor | None, seed: int) -> None:
        """Learns from `train`, on up to `torch.get_num_threads()` cores."""
        raise NotImplementedError

    def load_state_dict(self, state_dict: Any, strict: bool = True, assign: bool = False) -> Any:
        # The buffers' sizes depend on the training data, so they take the saved ones'.
        for name, _ in list(self.named_buffers()):
            if name in state_dict:
                owner, _, buffer = name.rpartition(".")
                setattr(self.get_submodule(owner), buffer, torch.empty_like(state_dict[name]))
        return super().load_state_dict(state_dict, strict, assign)
