"""Diagnosis from Python. The package's top level exposes these functions."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from fd.data.file_times import dated
from fd.data.readers import Channel, read_channels
from fd.data.readers.text import Layout
from fd.diagnosis.batch import Speed, diagnose_channel, stated_facts
from fd.diagnosis.opening import open_model
from fd.diagnosis.result import Diagnosis
from fd.diagnosis.status import assess_series
from fd.errors import require_count
from fd.models.trained import TrainedModel


class Stated(TypedDict, total=False):
    """What may be stated of a machine, as for `diagnose.py`."""

    rpm: Speed | None
    rpm_exact: bool
    bearing: str | int | Sequence[str | int] | None
    geometry: Sequence[float] | None
    orders: Sequence[float] | None
    catalogue: str | Path | None
    unit: str | None
    limits: Sequence[float] | None
    machine_class: str | None


def diagnose(
    samples: ArrayLike,
    model: TrainedModel | str | Path | None = None,
    *,
    fs: float,
    tacho: ArrayLike | None = None,
    pulses: int = 1,
    **stated: Unpack[Stated],
) -> Diagnosis:
    """The diagnosis of `(samples,)` of vibration, sampled at `fs` Hz like any tachometer's signal."""
    facts, channel = stated_facts(fs, **stated), Channel.of(np.asarray(samples))
    if tacho is not None:
        require_count("pulses", pulses)
        channel = replace(channel, tacho=(Channel.of(np.asarray(tacho), "tacho"), pulses))
    return assess_series([diagnose_channel(channel, open_model(model), facts)])[0]


def diagnose_file(
    path: str | Path,
    model: TrainedModel | str | Path | None = None,
    *,
    fs: float | None = None,
    channel: str | int | None = None,
    tacho: str | int | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    first_line: int | None = None,
    columns: Sequence[str] | None = None,
    **stated: Unpack[Stated],
) -> list[Diagnosis]:
    """The diagnosis of each channel of a file, or of `channel` alone. Stated values replace the file's."""
    layout = Layout(encoding, delimiter, decimal, first_line, columns)
    facts = stated_facts(fs, layout=layout, **stated)
    opened, time = open_model(model), (dated(path) or [None])[0]
    channels = read_channels(path, channel, None if tacho is None else str(tacho), layout=layout)
    return [
        assess_series([replace(diagnose_channel(each, opened, facts), time=time)])[0] for each in channels
    ]
