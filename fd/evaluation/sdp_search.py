"""Paper A's criterion for the SDP's lag and angle: classes should look as unlike each other as possible."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import torch
from torch import Tensor

from fd.data.windowing import Cut, thin
from fd.evaluation.quality import correlation
from fd.inputs.base import Input

_WINDOWS = 100  # per class


def class_correlation(input: Input, cuts: Sequence[Cut]) -> float:
    """The sum, over all pairs of classes, of the mean Pearson correlation between their images."""
    images: dict[str, list[Tensor]] = {}
    for cut in thin(cuts, _WINDOWS):
        for batch in cut.batches():
            images.setdefault(batch.label, []).append(input(torch.from_numpy(batch.samples), batch.machine))
    return sum(correlation(*pair) for pair in combinations(map(torch.cat, images.values()), 2))


def mean_scores(results: Sequence[Mapping[str, float]]) -> dict[tuple[float, float], float]:
    """The criterion at each lag and angle, averaged over any seeds and folds."""
    points: dict[tuple[float, float], list[float]] = {}
    for result in results:
        points.setdefault((result["L"], result["g"]), []).append(result["correlation"])
    return {point: sum(values) / len(values) for point, values in points.items()}
