"""A small network for `input=order` that reads every band, and every fault type, with the same weights."""

import torch
from torch import Tensor, nn

from fd.errors import InputError, require_count, require_number
from fd.inputs.order import SHAPES
from fd.models.base import Task
from fd.models.network import Network
from fd.models.order_logits import BAND_COLUMNS, order_logits
from fd.signals.bearing import FAULTS


class OrderNet(Network):
    """Pools over the bands, so it cannot learn which resonance the training bearings happened to ring.

    The bands of several channels are pooled alike.
    """

    def __init__(
        self, task: Task, width: int = 32, lr: float = 5e-3, batch_size: int = 128, decay: float = 1.0
    ) -> None:
        super().__init__(task, lr, batch_size)
        require_count("model.width", width)
        require_number("model.decay", decay, least=0)
        self.decay = decay
        if (1, *task.shape[1:]) not in SHAPES.values():
            raise InputError("model=order_net reads only input=order. Use that, or another model.")
        self.lines = nn.Linear(task.shape[-1] - BAND_COLUMNS, width)
        self.context = nn.Linear(len(FAULTS) * BAND_COLUMNS, width)
        self.fault = nn.Parameter(torch.zeros(len(FAULTS), width))
        # The layers' numbers are their names in saved models.
        self.row = nn.ModuleDict({"1": nn.Linear(width, width)})
        hidden = nn.Linear(2 * len(FAULTS) * width, 2 * width)
        self.head = nn.ModuleDict({"0": hidden, "2": nn.Linear(2 * width, task.classes)})

    def optimizer(self) -> torch.optim.Optimizer:
        # Heavy decay keeps it from leaning on what is peculiar to the simulator, or to a few real bearings.
        return torch.optim.AdamW(self.parameters(), self.lr, weight_decay=self.decay, fused=True)

    def forward(self, inputs: Tensor) -> Tensor:
        return order_logits(
            inputs, lambda name, own: self.get_submodule(name)(own), self.fault, torch.relu, torch
        )
