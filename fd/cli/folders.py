"""A run folder's `config.yaml`: written before training, and read by `evaluate.py` and `generate.py`."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import yaml

from fd.components import require_trust
from fd.errors import InputError
from fd.inputs.stored import with_layout
from fd.models.saved import run_folder
from fd.storage import write_text

_HEADER = "# The settings of this fd run.\n"
_OUTPUTS = (
    "config.yaml",
    "model",
    "generator",
    "images",
    "signals",
    "report.html",
    "predictions.npz",
    "trained_on.npz",
    "attribution.png",
    "features.png",
)
_FINISHED = ("metrics.json", "quality.json")


def is_finished(folder: Path) -> bool:
    return any((folder / name).exists() for name in _FINISHED)


def claim(folder: Path, config: dict[str, Any]) -> None:
    """Records the settings, unless that would overwrite a finished run or someone's own files."""
    if is_finished(folder):
        raise InputError(f"{folder} already holds a finished run. Choose another hydra.run.dir.")
    marker = folder / "config.yaml"
    ours = marker.is_file() and marker.read_bytes().startswith(_HEADER.encode().strip())
    if not ours and (taken := [name for name in _OUTPUTS if (folder / name).exists()]):
        raise InputError(
            f"{folder} already holds {taken[0]}, which a run would replace. Choose another folder."
        )
    write_text(marker, _HEADER + yaml.safe_dump(config, sort_keys=False, allow_unicode=True))


def open_run(run: object, trust: Collection[str], built: Sequence[str]) -> tuple[Path, dict[str, Any]]:
    """A finished run's folder and settings. The groups that will be `built` must name trusted code."""
    if run is None:
        raise InputError("Name the run's folder: run=outputs/DATE/TIME.")
    folder = run_folder(run)
    if not (folder / "metrics.json").is_file() or not (folder / "config.yaml").is_file():
        raise InputError(f"run={run}: not a finished run, which holds metrics.json and config.yaml.")
    try:
        config = yaml.safe_load((folder / "config.yaml").read_text(encoding="utf-8"))
        config["input"] = with_layout(config["input"])
        kept = {
            key: config[key] for key in ("data", "split", "waveform", "input", "augment", "model", "seed")
        }
        kept["adapt"] = config.get("adapt")
        if kept["data"].get("name") == "cwru_rates":  # as release 0.1.0 named it
            kept["data"]["_target_"] = "fd.papers.cwru_rates.CwruRates"
    except (yaml.YAMLError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{folder / 'config.yaml'} is damaged ({error}). Copy the run again.") from error
    require_trust(folder, [kept[group] for group in built], trust)
    return folder, kept
