"""The figures of what a network looks at."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from matplotlib.figure import Figure
from torch import Tensor

from fd.models.features import attribution, with_features
from fd.models.network import Network
from fd.report.figures import flat_picture, tsne
from fd.report.page import figure_style, plain
from fd.thinning import evenly

_WINDOWS = 8  # of each class, whose attributions are averaged
_COLUMNS = 5
_FEWEST = 3  # windows that t-SNE can lay out


def explanation(network: Network, classes: Sequence[str], tested: Mapping[str, Tensor]) -> dict[str, Figure]:
    """`tested` holds test inputs by class. A network that has no gradient by its input gets no figures."""
    if sum(map(len, tested.values())) < _FEWEST:
        return {}
    with torch.no_grad():
        fixed = {name: network.fixed(inputs) for name, inputs in tested.items()}
        features = {name: with_features(network.eval(), inputs)[1] for name, inputs in fixed.items()}
    start = torch.stack([inputs.mean(dim=0) for inputs in fixed.values()]).mean(dim=0)
    maps = {}
    for name, inputs in fixed.items():
        # A sequence's windows begin at any phase, so their mean would show nothing.
        some = evenly(inputs, 1 if start.ndim == 2 else _WINDOWS)
        try:
            shares = attribution(network, some, classes.index(name), start)
        except RuntimeError:
            return {}
        maps[name] = some.mean(dim=0).numpy(), shares.mean(dim=0).numpy()
    return {"attribution": (_images if start.ndim == 3 else _curves)(maps), "features": tsne(features, {})}


def _colours(shares: np.ndarray) -> dict:
    limit = float(np.quantile(abs(shares), 0.995)) or 1.0
    return {"cmap": "RdBu_r", "vmin": -limit, "vmax": limit}


@figure_style()
def _images(maps: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> Figure:
    """Each class's input above its attribution."""
    rows = math.ceil(len(maps) / _COLUMNS)
    figure = Figure(figsize=(9.5, 3.9 * rows))
    grid = figure.subplots(2 * rows, min(len(maps), _COLUMNS), squeeze=False)
    for axes in grid.flat:
        axes.set_axis_off()
    for index, (name, (image, shares)) in enumerate(maps.items()):
        row, column = divmod(index, _COLUMNS)
        grid[2 * row, column].imshow(flat_picture(image), cmap="gray_r", aspect="auto")
        grid[2 * row, column].set_title(plain(name))
        grid[2 * row + 1, column].imshow(flat_picture(shares), aspect="auto", **_colours(shares))
    return figure


@figure_style()
def _curves(maps: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> Figure:
    """Each class's values, channel after channel, over their attribution."""
    figure = Figure(figsize=(9.5, 0.4 + 1.05 * len(maps)))
    column = figure.subplots(len(maps), sharex=True, squeeze=False)[:, 0]
    for axes, (name, (values, shares)) in zip(column, maps.items(), strict=True):
        parts = np.array_split(shares.ravel(), min(shares.size, 256))
        sums = np.array([[part.sum() for part in parts]])
        axes.plot(values.ravel(), "k", lw=0.4)
        axes.imshow(sums, aspect="auto", extent=(-0.5, values.size - 0.5, *axes.get_ylim()), **_colours(sums))
        axes.set(title=plain(name), yticks=[])
    column[-1].set_xlabel("place in the input")
    return figure
