"""A stack of dense layers that is pretrained one layer at a time, without labels."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from fd.models.base import Task
from fd.models.network import Network


class Stack(Network):
    def __init__(
        self,
        task: Task,
        lr: float = 1e-3,
        batch_size: int = 64,
        widths: Sequence[int] = (512, 256, 128, 64, 32),
        pretrain_steps: int = 200,
    ) -> None:
        super().__init__(task, lr, batch_size)
        self.pretrain_steps = pretrain_steps
        features = math.prod(task.shape)
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in pairwise([features, *widths]))
        self.head = nn.Linear(widths[-1], task.classes)
        self.mean: Tensor
        self.scale: Tensor
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("scale", torch.ones(()))

    def activate(self, values: Tensor) -> Tensor:
        raise NotImplementedError

    def pretrain_layer(self, layer: nn.Linear, batches: Iterator[Tensor], first: bool) -> None:
        """Fits one layer to batches of the activations below it."""
        raise NotImplementedError

    def pretrain(self, inputs: Tensor) -> None:
        values = inputs.flatten(1)[torch.randperm(len(inputs))[: self.pretrain_steps * self.batch_size + 2]]
        self.mean.copy_(values.mean(dim=0))
        self.scale.copy_((values - self.mean).std().clamp_min(1e-6))
        values = (values - self.mean) / self.scale
        for index, layer in enumerate(self.layers):
            assert isinstance(layer, nn.Linear)
            rows = torch.randint(len(values), (self.pretrain_steps, self.batch_size))
            self.pretrain_layer(layer, map(values.__getitem__, rows), first=index == 0)
            values = self.activate(layer(values)).detach()
        self.zero_grad()

    def forward(self, inputs: Tensor) -> Tensor:
        values = (inputs.flatten(1) - self.mean) / self.scale
        for layer in self.layers:
            values = self.activate(layer(values))
        return self.head(values)
