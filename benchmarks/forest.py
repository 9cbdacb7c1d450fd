"""The cascade's training time beside the deep-forest package's, with equally many trees.

FD_DF21_PYTHON names that package's interpreter, as it does for `model=df21`.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from benchmarks.measure import Row, agree, timed
from benchmarks.transforms import MACHINE, simulated_windows
from fd.inputs.wavelet_packet import WaveletPacket
from fd.models.base import Examples, Task
from fd.models.deep_forest import DeepForest

TRAIN, TEST, CLASSES = 560, 900, 5
TREES, LEVELS = 500, 3  # the package would add trees to each level of a smaller forest


def rows() -> Iterator[Row]:
    python = os.environ.get("FD_DF21_PYTHON")
    if not python:
        print(
            "Skipping the deep forest: FD_DF21_PYTHON is not set. See docs/packets-forest.md.",
            file=sys.stderr,
        )
        return
    windows, labels = simulated_windows(TRAIN + TEST, 2000)
    energies = WaveletPacket()(windows, MACHINE)
    yield _row(energies, labels, python)
    # As many features as the deep-forest paper's three grains have together.
    yield _row(WaveletPacket(level=8)(windows, MACHINE)[:, :180], labels, python)


def _row(features: torch.Tensor, labels: torch.Tensor, python: str) -> Row:
    train = Examples(features[:TRAIN], labels[:TRAIN], np.full((TRAIN, 3), -1))
    test, truth = features[TRAIN:], labels[TRAIN:].numpy()
    model = DeepForest(
        Task((features.shape[1],), CLASSES), [], trees=TREES, max_levels=LEVELS, patience=LEVELS
    )
    seconds, _ = timed(lambda: model.fit(train, None, seed=0), repeats=2)
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder) / "data.npz"
        np.savez(data, train=train.inputs.numpy(), labels=train.labels.numpy(), test=test.numpy())
        command = [python, Path(__file__).with_name("forest_peer.py"), data, str(TREES), str(LEVELS)]
        runs = [json.loads(subprocess.check_output(command)) for _ in range(2)]
    peer = min(runs, key=lambda run: run["seconds"])
    ours, theirs = np.mean(model(test).argmax(dim=1).numpy() == truth), np.mean(peer["predicted"] == truth)
    agreement = agree(
        len(model.scores) == peer["levels"] == LEVELS and ours > theirs - 0.04,
        f"{4 * TREES * LEVELS} trees each; accuracy {ours:.1%}, the peer's {theirs:.1%}",
    )
    work = f"Deep forest cascade, {TRAIN} x {features.shape[1]}"
    return Row(work, "deep-forest-py310", peer["seconds"], seconds, agreement)
