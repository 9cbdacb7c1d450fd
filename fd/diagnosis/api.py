"""Diagnosis from Python. The package's top level exposes these functions."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from fd.data.file_times import dated
from fd.data.readers import Channel
from fd.data.readers.text import Layout
from fd.diagnosis.batch import Speed, diagnose_channels, read_for, stated_facts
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
    """The diagnosis of `(samples,)` of vibration, sampled at `fs` Hz like any tachometer's signal.

    A model that reads several channels takes `(channels, samples)`.
    """
    facts, opened, values = stated_facts(fs, **stated), open_model(model), np.asarray(samples)
    rows = values if opened.channels and values.ndim == 2 and len(values) <= values.shape[1] else [values]
    channels = [Channel.of(row, str(index)) for index, row in enumerate(rows)]
    if tacho is not None:
        require_count("pulses", pulses)
        channels = [replace(own, tacho=(Channel.of(np.asarray(tacho), "tacho"), pulses)) for own in channels]
    return assess_series([diagnose_channels(channels, opened, facts)])[0]


def diagnose_file(
    path: str | Path,
    model: TrainedModel | str | Path | None = None,
    *,
    fs: float | None = None,
    channel: str | int | Sequence[str | int] | None = None,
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
    groups = read_for(
        opened, path, replace(facts, channel=channel, tacho=None if tacho is None else str(tacho))
    )
    return [assess_series([replace(diagnose_channels(own, opened, facts), time=time)])[0] for own in groups]
