"""Notices the files that a logger has finished writing."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

_State = tuple[int, int]  # size and time of the last change


@dataclass
class Watcher:
    """A file counts as complete once it has stayed the same for `settle_s` seconds."""

    settle_s: float
    _seen: dict[Path, tuple[_State, float]] = field(default_factory=dict)
    _done: dict[Path, _State] = field(default_factory=dict)

    def completed(self, paths: Iterable[Path], now_s: float) -> list[Path]:
        """Those of `paths` that became complete since the last call. One that changes later comes again."""
        seen, ready = {}, []
        for path in paths:
            try:
                status = path.stat()
            except FileNotFoundError:  # renamed or deleted since it was listed
                continue
            state = (status.st_size, status.st_mtime_ns)
            before, since_s = self._seen.get(path, (None, now_s))
            seen[path] = (state, since_s if state == before else now_s)
            # A logger may create its next file long before it writes to it.
            settled = state == before and now_s - since_s >= self.settle_s and status.st_size > 0
            if settled and self._done.get(path) != state:
                self._done[path] = state
                ready.append(path)
        self._seen = seen
        self._done = {path: state for path, state in self._done.items() if path in seen}
        return ready
