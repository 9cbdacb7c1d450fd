"""An invertible map from a class's images to something near white noise, which is what diffusion assumes.

A small U-Net left to learn all this itself draws haze where an SDP has dots, and too little variety.
"""

import numpy as np
import torch
from torch import Tensor, nn

from fd.thinning import evenly

_REACH, _KNOTS = 3.0, 25  # the quantiles lie at these many deviates, evenly spread over ± _REACH
_STEP = 2 * _REACH / (_KNOTS - 1)
COMPONENTS = 128
_MOST = 2000  # images that anything is estimated from


class Gaussianiser(nn.Module):
    """Each pixel is made normal by its quantiles in the class, and the largest components are turned down.

    Images that are their own mirror image in both axes, as an SDP is, are also cut to one quarter.
    Until it is fitted, it maps [0, 1] to [-1, 1].
    """

    quantiles: Tensor  # (classes, *shape, knots)
    components: Tensor  # (components, *shape)
    gains: Tensor  # (components,)
    scale: Tensor

    def __init__(self, shape: tuple[int, ...], classes: int) -> None:
        super().__init__()
        self.shape, self.mirrored = shape, False
        self.register_buffer("quantiles", linear_quantiles(*torch.full((2, classes, *shape), 0.5)))
        self.register_buffer("components", torch.zeros(COMPONENTS, *shape))
        self.register_buffer("gains", torch.ones(COMPONENTS))
        self.register_buffer("scale", torch.ones(()))

    def get_extra_state(self) -> Tensor:
        return torch.tensor(self.mirrored)

    def set_extra_state(self, state: Tensor) -> None:
        self.mirrored = bool(state)

    @property
    def size(self) -> tuple[int, int]:
        """The height and width of what it returns."""
        return (self.shape[1] // 2, self.shape[2] // 2) if self.mirrored else (self.shape[1], self.shape[2])

    def fit(self, images: Tensor, labels: Tensor) -> None:
        some, their = evenly(images, _MOST), evenly(labels, _MOST)
        even = not any(side % 2 for side in self.shape[1:])
        self.mirrored = even and all(torch.allclose(some, some.flip(axis), atol=1e-4) for axis in (2, 3))
        shares = torch.special.ndtr(torch.linspace(-_REACH, _REACH, _KNOTS))
        for label in labels.unique():
            ranked = np.sort(images[evenly((labels == label).nonzero().flatten(), _MOST)].numpy(), axis=0)
            ranks = (shares * (len(ranked) - 1)).round().long()
            self.quantiles[label] = torch.from_numpy(ranked)[ranks].movedim(0, -1)
        rng = torch.Generator().manual_seed(0)
        normal = torch.cat(
            [self._normal(*own, rng) for own in zip(some.split(64), their.split(64), strict=True)]
        )
        rows = normal.flatten(1)
        count = max(1, min(COMPONENTS, len(rows) // 8, rows.shape[1] // 4))
        _, lengths, directions = torch.svd_lowrank(rows, count)
        variances = lengths**2 / len(rows)
        rest = (rows.square().mean(dim=0).sum() - variances.sum()) / max(1, rows.shape[1] - count)
        self._part(self.components.zero_())[:count] = directions.T.reshape(count, -1, *self.size)
        self.gains[:count] = (variances / rest.clamp_min(1e-3)).clamp_min(1).rsqrt()
        self.scale /= self._mix(normal, 1).square().mean().sqrt()

    def forward(self, images: Tensor, labels: Tensor, rng: torch.Generator | None = None) -> Tensor:
        return self._mix(self._normal(images, labels, rng), 1)

    def inverse(self, noise: Tensor, labels: Tensor) -> Tensor:
        places = (self._mix(noise, -1).unsqueeze(-1) + _REACH) / _STEP
        below, table = places.long().clamp(0, _KNOTS - 2), self._part(self.quantiles)[labels]
        images = torch.lerp(table.gather(-1, below), table.gather(-1, below + 1), places - below).squeeze(-1)
        for axis in (2, 3) if self.mirrored else ():
            images = torch.cat([images, images.flip(axis)], dim=axis)
        return images.clamp(0, 1)

    def project(self, images: Tensor) -> Tensor:
        """`(batch, components)`: how much of each the images hold."""
        return self._part(images).flatten(1) @ self._part(self.components).flatten(1).T

    def compose(self, amounts: Tensor) -> Tensor:
        """The images that hold these amounts of the components, and nothing else."""
        return (amounts @ self._part(self.components).flatten(1)).unflatten(1, (-1, *self.size))

    def _normal(self, images: Tensor, labels: Tensor, rng: torch.Generator | None) -> Tensor:
        values, table = self._part(images).unsqueeze(-1).contiguous(), self._part(self.quantiles)[labels]
        first, last = (torch.searchsorted(table, values, side=side) for side in ("left", "right"))
        below = (first - 1).clamp(0, _KNOTS - 2)
        low, high = table.gather(-1, below), table.gather(-1, below + 1)
        between = (below + ((values - low) / (high - low).clamp_min(1e-9)).clamp(0, 1)) * _STEP - _REACH
        # A value that fills several quantiles, as a blank pixel's does, gets any rank among them.
        start, stop = (torch.special.ndtr(knot * _STEP - _REACH) for knot in (first, last - 1))
        tied = torch.special.ndtri(torch.lerp(start, stop, torch.empty_like(start).uniform_(generator=rng)))
        return torch.where(last > first + 1, tied, between).squeeze(-1)

    def _mix(self, images: Tensor, power: int) -> Tensor:
        """Applies the gains, or with a `power` of -1 undoes them."""
        with torch.autocast(images.device.type, enabled=False):
            mixed = images + self.compose(self.project(images) * (self.gains**power - 1))
        return mixed * self.scale**power

    def _part(self, images: Tensor) -> Tensor:
        return images[:, :, : self.size[0], : self.size[1]]


def linear_quantiles(centre: Tensor, spread: Tensor) -> Tensor:
    """Those of normal pixels with these means and deviations."""
    return centre.unsqueeze(-1) + spread.unsqueeze(-1) * torch.linspace(-_REACH, _REACH, _KNOTS)
