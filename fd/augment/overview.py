"""A dense network that denoises an image's largest principal components, beside the U-Net.

They span the whole image. A small U-Net sees only a neighbourhood, and alone it draws them with up to three
times their variance.
"""

import torch
from diffusers.models.embeddings import get_timestep_embedding
from torch import Tensor, nn
from torch.nn import functional

_WAVES = 64  # that encode the timestep
_DAMPING = 4  # lets it train at the U-Net's high rate


class Overview(nn.Module):
    """It starts at zero, which is the right velocity for components that are standard normal."""

    def __init__(self, components: int, classes: int, width: int) -> None:
        super().__init__()
        self.time = nn.Sequential(nn.Linear(_WAVES, width), nn.SiLU(), nn.Linear(width, width))
        self.label = nn.Embedding(classes, width)
        self.stem = nn.Linear(2 * components, width)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.SiLU(), nn.Linear(width, width))
            for _ in range(2)
        )
        self.head, self.gates = nn.Linear(width, components), nn.Linear(width, 2 * components)
        for weights in (*self.head.parameters(), *self.gates.parameters()):
            nn.init.zeros_(weights)

    def forward(self, noisy: Tensor, local: Tensor, times: Tensor, labels: Tensor) -> Tensor:
        """The prediction's `(batch, components)`, from the noisy images' and the U-Net's `local` one."""
        told = self.time(get_timestep_embedding(times.expand(len(noisy)), _WAVES)) + self.label(labels)
        both = torch.cat([noisy, local], dim=1)
        hidden = self.stem(both)
        for block in self.blocks:
            hidden = hidden + block(hidden + told)
        passed = (self.gates(functional.silu(told)) * both).unflatten(1, (2, -1)).sum(dim=1)
        return (self.head(functional.silu(hidden)) + passed) / _DAMPING
