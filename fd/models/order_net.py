"""A small network for `input=order` that reads every band, and every fault type, with the same weights."""

import torch
from torch import Tensor, nn

from fd.errors import InputError
from fd.inputs.order import FAULT_COLUMNS, SHAPE
from fd.models.base import Task
from fd.models.network import Network
from fd.signals.bearing import FAULTS
from fd.signals.envelope import BANDS


class OrderNet(Network):
    """Pools over the bands, so it cannot learn which resonance the training bearings happened to ring."""

    def __init__(self, task: Task, width: int = 32, lr: float = 5e-3, batch_size: int = 128) -> None:
        super().__init__(task, lr, batch_size)
        if task.shape != SHAPE:
            raise InputError("model=order_net reads only input=order. Use that, or another model.")
        self.lines = nn.Linear(FAULT_COLUMNS, width)
        self.context = nn.Linear(len(FAULTS) * (SHAPE[-1] - FAULT_COLUMNS), width)
        self.fault = nn.Parameter(torch.zeros(len(FAULTS), width))
        self.band = nn.Parameter(torch.zeros(len(BANDS), 1, width))
        self.row = nn.Sequential(nn.ReLU(), nn.Linear(width, width), nn.ReLU())
        self.head = nn.Sequential(
            nn.Linear(2 * len(FAULTS) * width, 2 * width), nn.ReLU(), nn.Linear(2 * width, task.classes)
        )

    def forward(self, inputs: Tensor) -> Tensor:
        rows = (inputs.reshape(-1, len(BANDS), len(FAULTS), SHAPE[-1]) - 0.17) * 8  # noise: about 0 +- 0.5
        context = self.context(rows[..., FAULT_COLUMNS:].flatten(2))[:, :, None]
        rows = self.row(self.lines(rows[..., :FAULT_COLUMNS]) + context + self.fault + self.band)
        return self.head(torch.cat([rows.amax(dim=1), rows.mean(dim=1)], dim=-1).flatten(1))
