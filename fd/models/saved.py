"""A model's folder: `model.json` and `weights.safetensors`. Nothing in either is executed."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from fd.components import build
from fd.errors import InputError
from fd.inputs.base import Input
from fd.models.base import Classifier, Task
from fd.models.trained import TrainedModel
from fd.signals.bearing import Orders
from fd.storage import atomic

FORMAT_VERSION = 1
_PROFILE = "profile/"


def save_model(model: TrainedModel, folder: Path) -> None:
    tensors = model.classifier.state_dict() | {_PROFILE + key: value for key, value in model.profile.items()}
    weights = safetensors.torch.save(
        {key: value.cpu().clone(memory_format=torch.contiguous_format) for key, value in tensors.items()}
    )
    description = {
        "format_version": FORMAT_VERSION,
        "classes": model.classes,
        "fs_hz": model.fs_hz,
        "bandwidth_hz": model.bandwidth_hz,
        "window": model.window,
        "orders": model.orders and asdict(model.orders),
        "input": model.input_settings,
        "shape": model.classifier.task.shape,
        "model": model.model_settings,
        "temperature": model.temperature,
        "weights_sha256": hashlib.sha256(weights).hexdigest(),
    }
    with atomic(folder) as draft:
        draft.mkdir()
        (draft / "weights.safetensors").write_bytes(weights)
        (draft / "model.json").write_text(json.dumps(description, indent=2) + "\n", encoding="utf-8")


def load_model(folder: str | Path) -> TrainedModel:
    """Opens a run's `model/` folder, or the run folder that holds it."""
    folder = Path(folder)
    if (folder / "model" / "model.json").is_file():
        folder /= "model"
    if not (folder / "model.json").is_file():
        raise InputError(f"{folder}: no model.json here. Give the model/ folder of a finished run.")
    try:
        description = json.loads((folder / "model.json").read_text(encoding="utf-8"))
        version = description["format_version"]
        if version <= FORMAT_VERSION:
            return _restore(description, (folder / "weights.safetensors").read_bytes())
    except (OSError, ValueError, LookupError, TypeError, RuntimeError) as error:
        raise InputError(f"{folder}: the model is damaged ({error}). Copy it again or retrain it.") from error
    raise InputError(
        f"{folder}: model format {version} is newer than this fd's {FORMAT_VERSION}. Upgrade fd."
    )


def _restore(description: dict[str, Any], weights: bytes) -> TrainedModel:
    if hashlib.sha256(weights).hexdigest() != description["weights_sha256"]:
        raise ValueError("weights.safetensors does not match its checksum")
    tensors = safetensors.torch.load(weights)
    profile = {
        key.removeprefix(_PROFILE): tensors.pop(key) for key in list(tensors) if key.startswith(_PROFILE)
    }
    classes = tuple(map(str, description["classes"]))
    task = Task(tuple(description["shape"]), len(classes), build(Input, description["input"]).picture)
    classifier = build(Classifier, description["model"], task)
    classifier.load_state_dict(tensors)
    return TrainedModel(
        classifier.eval(),
        classes,
        description["input"],
        description["model"],
        fs_hz=description["fs_hz"] and float(description["fs_hz"]),
        bandwidth_hz=description["bandwidth_hz"] and float(description["bandwidth_hz"]),
        window=int(description["window"]),
        orders=description["orders"] and Orders(**description["orders"]),
        temperature=description["temperature"] and float(description["temperature"]),
        profile=profile,
    )
