"""The results for a set of files and folders, kept up to date as the files change."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from fd.data.manifest import Catalogue, Entry, find_manifest
from fd.data.readers import visible_files
from fd.diagnosis.batch import Facts, diagnose_entry, list_entries, real
from fd.diagnosis.cache import DiagnosisCache
from fd.diagnosis.points import assess
from fd.diagnosis.result import Failure, Result
from fd.diagnosis.summary import is_summary
from fd.diagnosis.watch import Watcher
from fd.diagnosis.workers import each_result
from fd.models.trained import TrainedModel


@dataclass
class Collection:
    paths: Sequence[Path]
    manifest: Path | None
    catalogue: Catalogue | None
    model: TrainedModel
    facts: Facts
    cache: DiagnosisCache | None = None
    point: str | None = None  # of the files whose rows name none
    ignored: Sequence[Path] = ()  # tables beside the recordings that are none
    results: list[Result] = field(default_factory=list)  # each with its status
    _by_file: dict[Path, list[Result]] = field(default_factory=dict)

    def entries(self) -> list[Entry]:
        ignored = set(map(real, self.ignored))
        return [
            replace(entry, point=entry.point or self.point)
            for entry in list_entries(self.paths, self.manifest, self.catalogue, self.facts.layout.encoding)
            if real(entry.path) not in ignored
        ]

    def passed_over(self) -> list[Path]:
        """The files in the folders that were taken for no recordings, but for those that served otherwise."""
        folders = list(filter(Path.is_dir, self.paths))
        tables = filter(None, (self.manifest, *self.ignored, *map(find_manifest, folders)))
        served = {real(path) for path in (*self._by_file, *tables)}
        return [file for folder in folders for file in visible_files(folder) if real(file) not in served]

    def read_all(self) -> None:
        entries = self.entries()
        for folder in filter(Path.is_dir, self.paths):
            if not any(
                real(entry.path).is_relative_to(real(folder)) or entry.path.is_relative_to(folder)
                for entry in entries
            ):
                self._by_file[folder] = [
                    Failure(str(folder), f"{folder}: this folder holds no recordings. Check the path.")
                ]
        self._diagnose(entries)

    def poll(self, watcher: Watcher, now_s: float) -> list[Result] | None:
        """The results of the files that have become complete; None if nothing has changed."""
        entries = self.entries()
        # A row that moves within its manifest is still the same row.
        ready = {
            entry.path for entry in watcher.completed((replace(entry, line=0) for entry in entries), now_s)
        }
        stale = (set(self._by_file) - watcher.present) | ready
        if not stale:
            return None
        self._by_file = {path: results for path, results in self._by_file.items() if path not in stale}
        self._diagnose([entry for entry in entries if entry.path in ready])
        return [result for result in self.results if Path(result.file) in ready]

    def _diagnose(self, entries: Sequence[Entry]) -> None:
        work = partial(diagnose_entry, model=self.model, facts=self.facts, cache=self.cache)
        for entry, results in zip(entries, each_result(work, entries), strict=True):
            if not (isinstance(results[0], Failure) and entry.path.is_file() and is_summary(entry.path)):
                self._by_file.setdefault(entry.path, []).extend(results)
        self.results = assess([result for results in self._by_file.values() for result in results])
        if self.cache:
            self.cache.trim()
