"""A run's `metrics.json`. It is written last, and so marks the run as finished."""

import json
from pathlib import Path
from typing import Any

from fd.errors import InputError
from fd.storage import write_text


def write_metrics(folder: Path, metrics: dict[str, Any]) -> None:
    write_text(folder / "metrics.json", json.dumps(metrics, indent=2, ensure_ascii=False) + "\n")


def read_metrics(folder: Path) -> dict[str, Any]:
    try:
        return json.loads((folder / "metrics.json").read_bytes())
    except ValueError as error:
        raise InputError(f"{folder / 'metrics.json'} is damaged ({error}). Copy the run again.") from error
