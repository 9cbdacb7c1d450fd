"""Generators, their samples and unfinished training, kept under a key of all that determines them."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock, Timeout
from torch import Tensor

from fd.bundle import load_bundle
from fd.errors import InputError, require_number
from fd.report.console import say
from fd.storage import DIGEST_LENGTH, evict
from fd.training.cluster import leader_decides, wait_for_all


@dataclass(frozen=True)
class Cache:
    root: Path
    limit_bytes: float

    @classmethod
    def at(cls, root: object = None, limit_gb: float = 10) -> Cache:
        require_number("cache_gb", limit_gb, least=0)
        folder = platformdirs.user_cache_path("fd") if root is None else Path(str(root)).expanduser()
        return cls(folder, limit_gb * 1e9)

    @property
    def scratch(self) -> Path:
        return self.root / "scratch"

    @contextmanager
    def entry(self, key: str) -> Iterator[Path]:
        """The key's folder, for this job alone: another with the same key waits, then finds it done."""
        folder = self.root / "entries" / key
        with ExitStack() as held:
            leader_decides(lambda: held.enter_context(self._claim(folder)))
            yield folder
            wait_for_all()  # no rank may still be reading when the entry is given up

    @contextmanager
    def _claim(self, folder: Path) -> Iterator[None]:
        lock = self._lock(folder)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            say("Waiting for another job that is doing the same training.")
            lock.acquire()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            os.utime(folder)
            for leftover in list(folder.rglob(".partial-*")):  # of a job that was killed while writing
                shutil.rmtree(leftover, ignore_errors=True)
            yield
        finally:
            with suppress(OSError):
                folder.rmdir()  # only if it is empty
            lock.release()
        self._trim()

    def _lock(self, folder: Path) -> FileLock:
        return FileLock(self.root / "locks" / folder.name)

    def _trim(self) -> None:
        """Removes the least recently used entries that no job holds, until the rest fit the limit."""
        entries = []
        for folder in (self.root / "entries").glob("[0-9a-f]" * DIGEST_LENGTH):
            with suppress(FileNotFoundError):  # another job is changing it
                size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
                entries.append((folder.stat().st_mtime, size, folder))
        evict(entries, self.limit_bytes, self._remove)

    def _remove(self, folder: Path) -> bool:
        with suppress(Timeout), self._lock(folder).acquire(blocking=False):
            shutil.rmtree(folder, ignore_errors=True)
            return True
        return False


def read_whole(folder: Path, kind: str, *dependents: Path) -> tuple[Any, dict[str, Tensor]] | None:
    """What a folder of the cache holds. A damaged one is removed with its `dependents`, to be made again."""
    try:
        return load_bundle(folder, kind, lambda description, tensors: (description, tensors))
    except InputError:
        for stale in (folder, *dependents):
            shutil.rmtree(stale, ignore_errors=True)
        return None
