"""Diagnosis from Python. The package's top level exposes these functions."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from fd.data.readers import Channel, read_channels
from fd.diagnosis.batch import Facts, diagnose_channel
from fd.diagnosis.opening import open_model
from fd.diagnosis.result import Diagnosis
from fd.models.trained import TrainedModel
from fd.signals.bearing import resolve_orders


def diagnose(
    samples: ArrayLike,
    model: TrainedModel | str | Path | None = None,
    *,
    fs: float,
    rpm: float | None = None,
    bearing: str | int | None = None,
    geometry: Sequence[float] | None = None,
    orders: Sequence[float] | None = None,
    unit: str | None = None,
) -> Diagnosis:
    """The verdict on `(samples,)` of vibration, sampled at `fs` Hz."""
    facts = Facts(fs, rpm, resolve_orders(bearing, geometry, orders), unit=unit)
    return diagnose_channel(Channel.of(np.asarray(samples)), open_model(model), facts)


def diagnose_file(
    path: str | Path,
    model: TrainedModel | str | Path | None = None,
    *,
    fs: float | None = None,
    rpm: float | None = None,
    bearing: str | int | None = None,
    geometry: Sequence[float] | None = None,
    orders: Sequence[float] | None = None,
    unit: str | None = None,
    channel: str | int | None = None,
) -> list[Diagnosis]:
    """The verdict on each channel of a file, or on `channel` alone. Stated values replace the file's."""
    facts, opened = Facts(fs, rpm, resolve_orders(bearing, geometry, orders), unit=unit), open_model(model)
    return [diagnose_channel(each, opened, facts) for each in read_channels(path, channel)]
