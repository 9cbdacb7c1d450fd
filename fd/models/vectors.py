"""Turns any input into a vector, for the models that have no convolutions."""

import math

import torch
from torch import Tensor

from fd.models.base import Task
from fd.models.texture import PER_CHANNEL, texture

_PIXELS_AT_ONCE = 1 << 18


def vector_size(task: Task) -> int:
    return task.shape[0] * PER_CHANNEL if task.picture else math.prod(task.shape)


def vectors(inputs: Tensor, task: Task) -> Tensor:
    """`(batch, vector_size(task))`: a picture's texture features, and any other input flattened."""
    if not task.picture:
        return inputs.flatten(1)
    if torch.compiler.is_exporting():  # a loop over the batch would fix its size in the exported graph
        return texture(inputs)
    return torch.cat(
        [texture(part) for part in inputs.split(max(1, _PIXELS_AT_ONCE // math.prod(task.shape)))]
    )


def scaling(features: Tensor) -> tuple[Tensor, Tensor]:
    """Each column's mean and deviation. A constant column gets 1, so that it is not blown up later."""
    deviation, mean = torch.std_mean(features, dim=0, correction=0)
    return mean, torch.where(deviation > 1e-6 * mean.abs(), deviation, 1)
