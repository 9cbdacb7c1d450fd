"""Runs the diagnose command, once or as a watch, and prints what it finds."""

import argparse
import json
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from time import monotonic, sleep

from fd.data.manifest import read_catalogue
from fd.data.readers.text import Layout
from fd.diagnosis.batch import stated_facts
from fd.diagnosis.cache import DiagnosisCache
from fd.diagnosis.collection import Collection
from fd.diagnosis.indicators import UNITS, known_unit
from fd.diagnosis.opening import open_model
from fd.diagnosis.points import ranked_points
from fd.diagnosis.result import Failure, Result
from fd.diagnosis.summary import require_replaceable, write_summary
from fd.diagnosis.text import as_objects, describe, overview
from fd.diagnosis.watch import Watcher
from fd.errors import InputError

_MOST_LISTED = 5
_STATED = (
    "rpm",
    "rpm_exact",
    "bearing",
    "geometry",
    "orders",
    "catalogue",
    "unit",
    "limits",
    "machine_class",
)


class Session:
    def __init__(self, options: argparse.Namespace, layout: Layout) -> None:
        if options.unit and not known_unit(options.unit):
            raise InputError(f"--unit {options.unit} is unknown. Choose from {', '.join(UNITS)}.")
        if options.summary:
            require_replaceable(options.summary)
        facts = stated_facts(options.fs, layout=layout, **{name: getattr(options, name) for name in _STATED})
        # One rate cannot be right for a batch of mixed files, so only a lone file's own rate is overruled.
        batch = len(options.paths) != 1 or options.paths[0].is_dir()
        facts = replace(facts, channel=options.channel, tacho=options.tacho, keep_own_rate=batch)
        model = open_model(options.model, options.trust)
        cache = DiagnosisCache.of(model, options.cache) if batch and not options.no_cache else None
        catalogue = options.catalogue and read_catalogue(options.catalogue, layout.encoding)
        tables = [path for path in (options.catalogue, options.summary) if path]
        self.options = options
        self.files = Collection(
            options.paths, options.manifest, catalogue, model, facts, cache, options.point, tables
        )

    @property
    def failed(self) -> bool:
        return any(isinstance(result, Failure) for result in self.files.results)

    def once(self) -> None:
        self.files.read_all()
        results = self.files.results
        self._show(results)
        self._tell_passed_over()
        print(
            json.dumps(as_objects(results), indent=2) if self.options.json else "\n".join(overview(results))
        )
        self._write()
        if self.options.report:
            print(f"Report: {self.options.report}", file=sys.stderr)

    def watch(self) -> None:
        watcher, problem = Watcher(self.options.settle), None
        self.files.entries()  # a manifest that is bad from the start stops it
        print("Watching for complete files. Ctrl-C stops.", file=sys.stderr)
        with suppress(KeyboardInterrupt):
            while True:
                try:
                    if (new := self.files.poll(watcher, monotonic())) is not None or problem:
                        self._show(new or [])
                        self._write()
                    problem = None
                except BrokenPipeError:
                    raise
                except (InputError, OSError) as error:  # such as a manifest that the logger is just writing
                    if problem != (problem := str(error)):
                        print(f"Error: {error} Still watching.", file=sys.stderr)
                sleep(min(1.0, self.options.settle / 2))

    def _show(self, results: Sequence[Result]) -> None:
        for result in results:
            if isinstance(result, Failure):
                print(f"Error: {result.error}", file=sys.stderr)
            elif not self.options.json:
                print(describe(result), end="\n\n", flush=True)
            if self.options.json and self.options.watch:
                print(json.dumps(result.to_dict()), flush=True)

    def _tell_passed_over(self) -> None:
        if files := [file for file in self.files.passed_over() if file != self.options.report]:
            listed = ", ".join(map(str, files[:_MOST_LISTED])) + (", ..." if files[_MOST_LISTED:] else "")
            print(f"Note: {len(files)} file(s) were taken for no recordings: {listed}", file=sys.stderr)

    def _write(self) -> None:
        if self.options.summary:
            write_summary(ranked_points(self.files.results), self.options.summary)
        if self.options.report:
            from fd.report.diagnosis import write_diagnosis_report  # matplotlib takes a second to import

            write_diagnosis_report(self.files.results, self.options.report, refresh=self.options.watch)
