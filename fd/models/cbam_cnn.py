"""The CNN with channel and spatial attention (CBAM) after each block."""

import torch
from torch import Tensor, nn

from fd.models.cnn import Cnn


class Cbam(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        hidden = max(4, channels // 8)
        self.channel = nn.Sequential(nn.Linear(channels, hidden), nn.ReLU(), nn.Linear(hidden, channels))
        self.spatial = nn.Conv2d(2, 1, 7, padding=3)

    def forward(self, maps: Tensor) -> Tensor:
        # Each gate is doubled so that it starts near one; ten gates of a half would starve the last layers.
        gate = self.channel(maps.mean(dim=(2, 3))) + self.channel(maps.amax(dim=(2, 3)))
        maps = maps * (2 * gate.sigmoid())[..., None, None]
        gate = self.spatial(torch.stack([maps.mean(dim=1), maps.amax(dim=1)], dim=1))
        return maps * (2 * gate.sigmoid())


class CbamCnn(Cnn):
    def attention(self, channels: int) -> nn.Module:
        return Cbam(channels)
