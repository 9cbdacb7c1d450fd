"""A small network for `input=order` that reads every band, and every fault type, with the same weights."""

import torch
from torch import Tensor, nn

from fd.errors import InputError, require_count, require_number
from fd.inputs.order import SHAPES
from fd.models.base import Task
from fd.models.network import Network
from fd.signals.bearing import FAULTS

_BAND_COLUMNS = 8  # the last ones, which belong to no fault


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
        self.lines = nn.Linear(task.shape[-1] - _BAND_COLUMNS, width)
        self.context = nn.Linear(len(FAULTS) * _BAND_COLUMNS, width)
        self.fault = nn.Parameter(torch.zeros(len(FAULTS), width))
        self.row = nn.Sequential(nn.ReLU(), nn.Linear(width, width), nn.ReLU())
        self.head = nn.Sequential(
            nn.Linear(2 * len(FAULTS) * width, 2 * width), nn.ReLU(), nn.Linear(2 * width, task.classes)
        )

    def optimizer(self) -> torch.optim.Optimizer:
        # Heavy decay keeps it from leaning on what is peculiar to the simulator, or to a few real bearings.
        return torch.optim.AdamW(self.parameters(), self.lr, weight_decay=self.decay, fused=True)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = (inputs.flatten(1, 2).unflatten(1, (-1, len(FAULTS))) - 0.17) * 8  # noise: about 0 +- 0.5
        context = self.context(rows[..., -_BAND_COLUMNS:].flatten(2))[:, :, None]
        rows = self.row(self.lines(rows[..., :-_BAND_COLUMNS]) + context + self.fault)
        return self.head(torch.cat([rows.amax(dim=1), rows.mean(dim=1)], dim=-1).flatten(1))
