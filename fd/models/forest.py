"""Decision trees as flat arrays, so that they are saved without pickle and predict without scikit-learn."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

_WALKS_AT_ONCE = 1 << 16  # pairs of a tree and a row; few enough to stay in the processor's cache
_LEAST_SHARE = 1e-4


class Forests(nn.Module):
    """Forests that take the same features, and give one class vector each.

    Nodes are stored depth first: the left child follows its parent, and the right one lies `jump` further
    on. A walk only ever moves forward, so it ends whatever the arrays hold.
    """

    width: Tensor  # (), the features taken
    roots: Tensor  # (forests, trees)
    jump: Tensor  # (nodes,), 0 at a leaf
    column: Tensor  # (nodes,), the feature tested, or at a leaf its row in `shares`
    threshold: Tensor  # (nodes,), above which the walk goes right
    shares: Tensor  # (rows, classes); the first rows are the pure classes, which most leaves share

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.register_buffer("width", torch.tensor(0))
        self.register_buffer("roots", torch.zeros(0, 0, dtype=torch.int64))
        self.register_buffer("jump", torch.zeros(0, dtype=torch.int32))
        self.register_buffer("column", torch.zeros(0, dtype=torch.int32))
        self.register_buffer("threshold", torch.zeros(0))
        self.register_buffer("shares", torch.eye(classes))
        self.classes = classes
        self.register_load_state_dict_post_hook(Forests._check)

    @property
    def grown(self) -> bool:
        return self.roots.numel() > 0

    def keep(self, forests: Sequence[Sequence[Any]]) -> None:
        """Takes over equally many trees per forest: the `tree_` of regressors fitted to one-hot labels."""
        trees = [tree for forest in forests for tree in forest]
        sizes = np.array([tree.node_count for tree in trees])
        roots = np.cumsum(sizes) - sizes
        right = np.concatenate([tree.children_right for tree in trees])
        leaf = right < 0
        jump = np.where(leaf, 0, right + np.repeat(roots, sizes) - np.arange(len(right)))

        shares = np.concatenate([tree.value for tree in trees], dtype=np.float32)[leaf, :, 0]
        rows = shares.argmax(axis=1)
        mixed = shares[np.arange(len(rows)), rows] < 1 - 1e-6
        rows[mixed] = self.classes + np.arange(mixed.sum())
        column = np.concatenate([tree.feature for tree in trees], dtype=np.int32)
        column[leaf] = rows

        # Rounded down, a threshold still has every float32 value on the side where it was.
        exact = np.concatenate([tree.threshold for tree in trees])
        threshold = exact.astype(np.float32)
        threshold = np.where(threshold > exact, np.nextafter(threshold, np.float32(-np.inf)), threshold)

        self.width = torch.tensor(trees[0].n_features)
        self.roots = torch.from_numpy(roots.reshape(len(forests), -1).astype(np.int64))
        self.jump = torch.from_numpy(jump.astype(np.int32))
        self.column = torch.from_numpy(column)
        self.threshold = torch.from_numpy(threshold)
        self.shares = torch.cat([torch.eye(self.classes), torch.from_numpy(shares[mixed])])

    def forward(self, features: Tensor) -> Tensor:
        """`(rows, forests, classes)` class vectors for `(rows, width)` features."""
        if features.shape[1] != self.width:
            raise ValueError(f"the trees were grown on {int(self.width)} features, not {features.shape[1]}")
        forests, trees = self.roots.shape
        vectors = torch.empty(len(features), forests, self.classes)
        # Many rows go down a few trees at a time, which keeps those trees in the cache too.
        for first in range(0, len(features), 512):
            rows = features[first : first + 512].float().numpy(force=True)
            groups = self.roots.flatten().split(_WALKS_AT_ONCE // len(rows))
            leaves = torch.cat(
                [torch.from_numpy(self._leaves(rows, roots.numpy(force=True))) for roots in groups]
            )
            means = functional.embedding_bag(leaves.T.reshape(-1, trees), self.shares.cpu())
            vectors[first : first + len(rows)] = means.view(len(rows), forests, -1)
        return vectors.to(features.device)

    def _leaves(self, rows: np.ndarray, roots: np.ndarray) -> np.ndarray:
        """`(trees, rows)`: the row of `shares` at which each walk ends."""
        jump, column, threshold = (
            part.numpy(force=True) for part in (self.jump, self.column, self.threshold)
        )
        values = rows.ravel()
        ends = nodes = np.repeat(roots, len(rows))
        offsets = np.tile(np.arange(len(rows)) * rows.shape[1], len(roots))
        walks = np.arange(len(nodes))
        while len(walks):
            for _ in range(4):  # finished walks mark time: dropping them costs more than a step
                jumps = jump.take(nodes)
                right = values.take(offsets + column.take(nodes), mode="clip") > threshold.take(nodes)
                nodes = nodes + np.maximum(jumps * right, jumps > 0)
            ends[walks] = nodes
            going = np.flatnonzero(jump.take(nodes))
            walks, nodes, offsets = walks[going], nodes[going], offsets[going]
        return column.take(ends).reshape(len(roots), -1)

    def _check(self, _: Any) -> None:
        nodes = self.jump.numel()
        sound = (
            self.jump.shape == self.column.shape == self.threshold.shape == (nodes,)
            and self.jump.dtype == self.column.dtype == torch.int32
            and self.threshold.dtype == self.shares.dtype == torch.float32
            and (self.roots.dtype, self.roots.ndim) == (torch.int64, 2)
            and self.shares.shape[1:] == (self.classes,)
            and _within(self.shares, 1.001)
            and _within(self.roots, nodes)
            and _within(self.jump, nodes - torch.arange(nodes))
            and _within(self.column, torch.where(self.jump == 0, len(self.shares), self.width))
        )
        if not sound:
            raise ValueError("its trees' arrays do not fit together")


def _within(values: Tensor, limit: Tensor | float) -> bool:
    return bool(((values >= 0) & (values < limit)).all())


def vote_logits(class_vectors: Tensor) -> Tensor:
    """`(rows, classes)` logits from `(rows, forests, classes)`. A class without a vote is not impossible."""
    return (class_vectors.mean(dim=1) + _LEAST_SHARE).log()
