"""Universal File Format, dataset 58, as text or binary."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyuff

from fd.data.readers.channel import Channel
from fd.data.readers.clock import timing
from fd.data.readers.columns import numbered
from fd.data.readers.names import rate_of_step
from fd.errors import InputError

_TIME_RESPONSE, _GENERAL, _TIME_AXIS = 1, 0, 17
_FUNCTIONS = {2: "an auto spectrum", 4: "a frequency response function", 9: "a power spectral density"}


def read(path: Path) -> list[Channel]:
    file = pyuff.UFF(str(path))
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - 200))
        if not stream.read().rstrip().endswith(b"    -1"):  # pyuff passes over an unfinished dataset
            raise InputError(f"{path}: the file is truncated in its last dataset. Copy or export it again.")
    channels, others = [], set()
    for index in np.flatnonzero(file.get_set_types() == 58):
        dataset = file.read_sets(int(index))
        function = dataset["func_type"]
        if function == _TIME_RESPONSE or (function, dataset["abscissa_spec_data_type"]) == (
            _GENERAL,
            _TIME_AXIS,
        ):
            channels.append(_channel(path, dataset))
        else:
            others.add(_FUNCTIONS.get(function, f"function type {function}"))
    if others and not channels:
        raise InputError(
            f"{path} holds {' and '.join(sorted(others))}, not a time signal. Export the waveform."
        )
    return numbered(channels)


def _channel(path: Path, dataset: dict) -> Channel:
    name, unit = (dataset[key].strip().removeprefix("NONE") for key in ("id1", "ordinate_axis_units_lab"))
    channel = replace(Channel.of(dataset["data"], name, str(path)), unit=unit or None)
    if channel.length < dataset["num_pts"]:
        raise InputError(
            f"{path}: {name!r} is truncated after {channel.length} of {dataset['num_pts']} samples. "
            "Copy or export it again."
        )
    if dataset["abscissa_spacing"] and dataset["abscissa_inc"] > 0:
        return replace(channel, fs_hz=rate_of_step(dataset["abscissa_inc"]))
    measured = timing(replace(Channel.of(dataset["x"], "", str(path)), unit="s"))
    return replace(channel, fs_hz=measured.fs_hz, no_rate=measured.doubt)
