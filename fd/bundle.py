"""A folder of tensors and their JSON description: how models, generators and samples are stored."""

import hashlib
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from fd.errors import InputError, UntrustedCode
from fd.storage import atomic

FORMAT_VERSION = 2


def save_bundle(folder: Path, kind: str, description: Mapping[str, Any], tensors: Mapping[str, Any]) -> None:
    """Writes `<kind>.json` and `weights.safetensors`; the folder appears whole or not at all."""
    import safetensors.torch
    import torch

    weights = safetensors.torch.save(
        {key: value.cpu().clone(memory_format=torch.contiguous_format) for key, value in tensors.items()}
    )
    checksum = hashlib.sha256(weights).hexdigest()
    text = json.dumps({"format_version": FORMAT_VERSION, **description, "weights_sha256": checksum}, indent=2)
    with atomic(folder) as draft:
        draft.mkdir()
        (draft / "weights.safetensors").write_bytes(weights)
        (draft / f"{kind}.json").write_text(text + "\n", encoding="utf-8")


def _tensors(weights: bytes) -> dict[str, Any]:
    import safetensors.torch

    return safetensors.torch.load(weights)


def load_bundle[T](
    folder: Path,
    kind: str,
    restore: Callable[[dict[str, Any], dict[str, Any]], T],
    load: Callable[[bytes], dict[str, Any]] = _tensors,
) -> T:
    """What `restore` makes of the description and the tensors. Nothing in the folder is executed."""
    if not (folder / f"{kind}.json").is_file():
        raise InputError(f"{folder}: no {kind}.json here. Give the {kind}/ folder of a finished run.")
    try:
        description = json.loads((folder / f"{kind}.json").read_text(encoding="utf-8"))
        version = description["format_version"]
        if version <= FORMAT_VERSION:
            weights = (folder / "weights.safetensors").read_bytes()
            if hashlib.sha256(weights).hexdigest() != description["weights_sha256"]:
                raise ValueError("weights.safetensors does not match its checksum")
            return restore(description, load(weights))
    except UntrustedCode:
        raise
    except (OSError, ValueError, LookupError, TypeError, RuntimeError, SafetensorError) as error:
        raise InputError(
            f"{folder}: the {kind} is damaged ({error}). Copy it again or retrain it."
        ) from error
    raise InputError(
        f"{folder}: {kind} format {version} is newer than this fd's {FORMAT_VERSION}. Upgrade fd."
    )
