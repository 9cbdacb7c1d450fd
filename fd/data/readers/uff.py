"""Universal File Format, dataset 58, as text or binary."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyuff

from fd.data.readers import names
from fd.data.readers.channel import Channel, note, truncated
from fd.data.readers.clock import rate

_TIME_RESPONSE, _GENERAL, _TIME_AXIS = 1, 0, 17
_FUNCTIONS = {2: "an auto spectrum", 4: "a frequency response function", 9: "a power spectral density"}


def read(path: Path, _: object) -> list[Channel]:
    file, channels = pyuff.UFF(str(path)), []
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - 200))
        if not stream.read().rstrip().endswith(b"    -1"):  # pyuff passes over an unfinished dataset
            raise truncated("in its last dataset")
    for index in np.flatnonzero(file.get_dataset_types() == 58):
        dataset = file.read_datasets(int(index))
        kind, axis = dataset["func_type"], dataset["abscissa_spec_data_type"]
        if kind == _TIME_RESPONSE or (kind, axis) == (_GENERAL, _TIME_AXIS):
            channels.append(_channel(dataset))
        else:
            note(f"It holds {_FUNCTIONS.get(kind, f'function type {kind}')}, not a time signal.")
    return channels


def _channel(dataset: dict) -> Channel:
    keys = ("id1", "ordinate_axis_units_lab", "abscissa_axis_units_lab")
    name, unit, x_unit = (dataset[key].strip().removeprefix("NONE") for key in keys)
    if len(dataset["data"]) < dataset["num_pts"]:
        raise truncated(f"after {len(dataset['data'])} of the {dataset['num_pts']} samples of {name!r}")
    fs_hz = names.rate_of_step(names.in_seconds(dataset["abscissa_inc"], x_unit))
    doubt = f"its x axis is in {x_unit!r}, which is no unit of time"
    if not (dataset["abscissa_spacing"] and dataset["abscissa_inc"] > 0):
        fs_hz, doubt = rate(replace(Channel.of(dataset["x"], ""), unit=x_unit or "s"), None)
    return replace(Channel.of(dataset["data"], name), unit=unit or None, fs_hz=fs_hz, no_rate=doubt)
