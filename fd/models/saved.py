"""A model's folder: `model.json` and `weights.safetensors`."""

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from torch import Tensor

from fd.bundle import load_bundle, save_bundle
from fd.components import build, require_trust
from fd.errors import InputError, require_count, require_within
from fd.inputs.base import Input
from fd.inputs.stored import with_layout
from fd.models.base import Task
from fd.models.network import build_model
from fd.models.trained import TrainedModel
from fd.signals.bearing import Orders
from fd.signals.recording import RATES_HZ
from fd.signals.resample import USABLE_BAND

_PROFILE = "profile/"
_WINDOWS = (64, 100_000_000)  # samples
_TEMPERATURES = (0.01, 100)  # training fits one between 0.2 and 20


def save_model(model: TrainedModel, folder: Path) -> None:
    description = {
        "classes": model.classes,
        "fs_hz": model.fs_hz,
        "bandwidth_hz": model.bandwidth_hz,
        "window": model.window,
        "orders": model.orders and asdict(model.orders),
        "input": model.input_settings,
        "shape": model.classifier.task.shape,
        "model": model.model_settings,
        "temperature": model.temperature,
        "simulated": model.simulated,
        "channels": model.channels,
    }
    profile = {_PROFILE + key: value for key, value in model.profile.items()}
    save_bundle(folder, "model", description, model.classifier.state_dict() | profile)


def run_folder(run: object) -> Path:
    """The folder of the run that is named by itself or by its model."""
    folder = Path(str(run)).expanduser()
    return folder.parent if (folder / "model.json").is_file() else folder


def load_model(folder: str | Path, trust: Collection[str] = ()) -> TrainedModel:
    """Opens a run's `model/` folder, or the run folder that holds it.

    `trust` names the packages, beside fd and its plug-ins, whose code the model may use.
    """
    folder = Path(folder)
    own = folder / "model" if (folder / "model").is_dir() else folder

    def restore(description: dict[str, Any], tensors: dict[str, Tensor]) -> TrainedModel:
        require_trust(folder, [description["input"], description["model"]], trust)
        return _restore({"simulated": _ran_on_simulated(own.parent), "channels": []} | description, tensors)

    return load_bundle(own, "model", restore)


def _ran_on_simulated(run: Path) -> bool:
    """fd 0.1.0 recorded this only in the run's metrics."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        return json.loads((run / "metrics.json").read_bytes())["simulated"] is True
    return False


def _restore(description: dict[str, Any], tensors: dict[str, Tensor]) -> TrainedModel:
    profile = {
        key.removeprefix(_PROFILE): tensors.pop(key) for key in list(tensors) if key.startswith(_PROFILE)
    }
    description["input"] = with_layout(description["input"])
    input = build(Input, description["input"])
    try:
        _check(description, own_windows=type(input).window is not Input.window)
    except InputError as error:
        raise ValueError(f"in model.json, {str(error).removesuffix('.')}") from error
    classes = tuple(description["classes"])
    task = Task(tuple(description["shape"]), len(classes), input.picture)
    classifier = build_model(description["model"], task)
    classifier.load_state_dict(tensors)
    return TrainedModel(
        classifier.eval(),
        classes,
        description["input"],
        description["model"],
        fs_hz=description["fs_hz"] and float(description["fs_hz"]),
        bandwidth_hz=description["bandwidth_hz"] and float(description["bandwidth_hz"]),
        window=description["window"],
        orders=description["orders"] and Orders(**description["orders"]),
        temperature=description["temperature"] and float(description["temperature"]),
        profile=profile,
        simulated=description["simulated"],
        channels=tuple(description["channels"]),
    )


def _check(description: dict[str, Any], own_windows: bool) -> None:
    """The checksum covers only the weights, and an edited value would give a wrong verdict without a word."""
    classes, fs_hz = description["classes"], description["fs_hz"]
    named = isinstance(classes, list) and all(isinstance(name, str) and name for name in classes)
    if not (named and classes and len(set(classes)) == len(classes)):
        raise InputError(f"classes is {classes}. Give a list of different names.")
    require_count("window", description["window"], least=0)
    require_within("window", description["window"], (0 if own_windows else _WINDOWS[0], _WINDOWS[1]))
    if fs_hz is not None or not own_windows:  # a window in samples means nothing without a rate
        require_within("fs_hz", fs_hz, RATES_HZ)
    bands_hz = (USABLE_BAND * RATES_HZ[0], (fs_hz or RATES_HZ[1]) / 2)
    for key, bounds in (("bandwidth_hz", bands_hz), ("temperature", _TEMPERATURES)):
        if description[key] is not None:
            require_within(key, description[key], bounds)
    if not isinstance(description["simulated"], bool):
        raise InputError(f"simulated is {description['simulated']!r}. Give true or false.")
    channels = description["channels"]
    picks = isinstance(channels, list) and all(isinstance(own, str | int) for own in channels)
    if not picks or len(channels) == 1:
        raise InputError(f"channels is {channels}. Give the names or numbers of two or more, or [] for one.")
