"""Grey-level co-occurrence statistics of pictures."""

import torch
from torch import Tensor

LEVELS = 16
# Rows down and columns across: near and farther neighbours in each of four directions.
OFFSETS = tuple(
    (far * down, far * across) for far in (1, 3) for down, across in ((0, 1), (1, 1), (1, 0), (1, -1))
)
STATISTICS = ("contrast", "homogeneity", "energy", "correlation", "entropy", "mean")
PER_CHANNEL = len(OFFSETS) * len(STATISTICS)


def texture(images: Tensor) -> Tensor:
    """`(batch, channels * PER_CHANNEL)` statistics of `(batch, channels, height, width)` images in [0, 1]."""
    # Generated pictures may stray outside the range.
    grey = (images.flatten(0, 1) * LEVELS).clamp(0, LEVELS - 1).long()
    shares = torch.stack([_cooccurrence(grey, *offset) for offset in OFFSETS], dim=1)
    levels = torch.arange(LEVELS, dtype=shares.dtype, device=shares.device)
    gaps = (levels[:, None] - levels) ** 2
    histogram = shares.sum(dim=3)
    mean = histogram @ levels
    variance = (histogram * (levels - mean[..., None]) ** 2).sum(dim=2)
    contrast = (shares * gaps).sum(dim=(2, 3))
    statistics = [
        contrast,
        (shares / (1 + gaps)).sum(dim=(2, 3)),
        shares.square().sum(dim=(2, 3)).sqrt(),
        1 - contrast / (2 * variance).clamp_min(1e-12),  # the correlation, as the matrix is symmetric
        -(shares * shares.clamp_min(1e-12).log()).sum(dim=(2, 3)),
        mean,
    ]
    return torch.stack(statistics, dim=2).reshape(-1, images.shape[1] * PER_CHANNEL)


def _cooccurrence(grey: Tensor, down: int, across: int) -> Tensor:
    """`(images, LEVELS, LEVELS)`: how often two levels lie this far apart, either way round."""
    _, height, width = grey.shape
    left, right = max(0, -across), max(0, across)
    first = grey[:, : max(0, height - down), left : max(0, width - right)]
    second = grey[:, down:, right : max(0, width - left)]
    pairs = torch.add(second, first, alpha=LEVELS).flatten(1)
    counts = torch.zeros(pairs.shape[0], LEVELS**2, device=grey.device)
    counts = counts.scatter_add(1, pairs, counts.new_ones(()).expand_as(pairs)).view(-1, LEVELS, LEVELS)
    return (counts + counts.transpose(1, 2)) / max(1, 2 * pairs.shape[1])
