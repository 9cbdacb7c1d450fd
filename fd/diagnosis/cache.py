"""Keeps each file's diagnoses, so that a folder's history is analysed only once."""

import hashlib
import io
import json
import os
import types
import zipfile
from contextlib import suppress
from dataclasses import asdict, dataclass, is_dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
import platformdirs

from fd.diagnosis.result import Curves, Diagnosis
from fd.models.trained import TrainedModel
from fd.storage import DIGEST_LENGTH, digest, evict

_LIMIT_BYTES = 1 << 30
_LARGEST_FILE = 4e9  # bytes; a larger one may be over its reader's limit, and must be refused quickly
_PACKAGE = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class DiagnosisCache:
    """An entry is named for the file's content, what was stated of it, the model and fd's own code."""

    folder: Path
    model: str  # a digest of it

    @classmethod
    def of(cls, model: TrainedModel, folder: Path | None) -> DiagnosisCache:
        tensors = [*model.classifier.state_dict().values(), *model.profile.values()]
        settings = {
            name: repr(value) for name, value in vars(model).items() if name not in ("profile", "input")
        }
        return cls(
            folder or platformdirs.user_cache_path("fd") / "diagnoses",
            digest(*tensors, settings, type(model).__name__),
        )

    @cached_property
    def _code(self) -> str:
        return digest([path.read_text(encoding="utf-8") for path in sorted(_PACKAGE.rglob("*.py"))])

    def entry(self, file: Path, facts: object) -> Path | None:
        """None if the file cannot be read, which its reader will explain."""
        try:
            if not file.is_file() or file.stat().st_size > _LARGEST_FILE:
                return None
            with file.open("rb") as content:
                checksum = hashlib.file_digest(content, "sha256").hexdigest()
        except OSError:
            return None
        return (
            self.folder
            / f"{digest([checksum, file.suffix.lower(), repr(facts), self.model, self._code])}.npz"
        )

    def read(self, entry: Path) -> list[Diagnosis] | None:
        """None if there is no such entry, or it is damaged."""
        with (
            suppress(OSError, ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile),
            np.load(entry) as stored,
        ):
            descriptions = json.loads(stored["json"].tobytes())
            values = np.split(
                stored["values"],
                np.cumsum(
                    [np.prod(shape, dtype=int) for _, shapes in descriptions for shape in shapes.values()]
                ),
            )[::-1]
            for description, shapes in descriptions:
                description["curves"] |= {name: values.pop().reshape(shape) for name, shape in shapes.items()}
            os.utime(entry)
            return [_restored(Diagnosis, description) for description, _ in descriptions]
        return None

    def write(self, entry: Path, diagnoses: list[Diagnosis]) -> None:
        """A cache that cannot be written only costs time."""
        descriptions, values = [], []
        for description in map(asdict, diagnoses):
            arrays = {
                name: description["curves"].pop(name)
                for name, kind in _hints(Curves).items()
                if kind is np.ndarray
            }
            descriptions.append([description, {name: array.shape for name, array in arrays.items()}])
            values += [array.ravel() for array in arrays.values()]
        content = io.BytesIO()
        text = np.frombuffer(json.dumps(descriptions).encode(), np.uint8)
        np.savez(content, json=text, values=np.concatenate(values, dtype=np.float32))
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            entry.write_bytes(content.getvalue())

    def trim(self) -> None:
        """Removes the least recently used entries, until the rest fit the limit."""
        with suppress(OSError):
            entries = [
                (status.st_mtime, status.st_size, path)
                for path in self.folder.glob("[0-9a-f]" * DIGEST_LENGTH + ".npz")
                if (status := path.stat())
            ]
            evict(entries, _LIMIT_BYTES, _remove)


def _remove(entry: Path) -> bool:
    entry.unlink()
    return True


_hints = cache(get_type_hints)


def _restored(kind: Any, value: Any) -> Any:
    """A dataclass, with those that it holds, from its JSON values."""
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{name: _restored(hint, value[name]) for name, hint in _hints(kind).items()})
    if isinstance(kind, types.UnionType) and value is not None:
        return _restored(get_args(kind)[0], value)
    if get_origin(kind) is tuple:
        return tuple(_restored(get_args(kind)[0], each) for each in value)
    return value
