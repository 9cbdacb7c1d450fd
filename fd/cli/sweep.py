"""Runs a sweep's jobs so that one failure stops no other, and summarises them at the end."""

import json
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

import yaml
from hydra.core.hydra_config import HydraConfig
from hydra.experimental.callback import Callback
from hydra.types import RunMode
from omegaconf import DictConfig

from fd.cli.app import describe, exit_on_bad_input, job_folder, job_overrides, quieten
from fd.cli.folders import is_finished
from fd.components import call
from fd.config import plain
from fd.errors import InputError
from fd.evaluation.metrics_file import read_metrics
from fd.evaluation.summary import Outcome
from fd.storage import write_text
from fd.training.cluster import is_leader


def as_job(work: Callable[[], object], config: DictConfig) -> None:
    """Does the work. In a sweep it first writes `job.json`, which also takes any error."""
    quieten()
    if HydraConfig.get().mode != RunMode.MULTIRUN:
        with exit_on_bad_input():
            work()
        return
    folder = job_folder()
    case = config.get("cases", {}).get(str(config.get("case")), {})
    record = {
        "number": HydraConfig.get().job.num,
        "overrides": job_overrides(),
        "references": {key: value for key, value in case.items() if isinstance(value, int | float)},
        "error": "It did not finish.",
    }
    if is_finished(folder):
        print(f"{folder} is already finished.")
        _write(folder, record | {"error": None})
        return
    try:
        _write(folder, record)
        work()
        _write(folder, record | {"error": None})
    except Exception as error:
        if not isinstance(error, InputError | OSError):
            traceback.print_exc()
        print(f"Error: {describe(error)}", file=sys.stderr)
        _write(folder, record | {"error": describe(error)})


def _write(folder: Path, record: dict[str, Any]) -> None:
    if is_leader():
        write_text(folder / "job.json", json.dumps(record, indent=2) + "\n")


@contextmanager
def summary_despite_crashes() -> Iterator[None]:
    """A worker that is killed takes its launcher down, and Hydra then skips the end of the sweep."""
    try:
        yield
    except Exception as error:
        if Summary.unfinished is None:
            raise
        print(f"Error: the launcher stopped. {describe(error)}", file=sys.stderr)
        Summary().on_multirun_end(Summary.unfinished)
        sys.exit(2)


class Summary(Callback):
    """Hydra calls this in the launching process, whatever the launcher."""

    unfinished: ClassVar[DictConfig | None] = None

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        """The same command may take up its sweep again; another may not mix its jobs in."""
        Summary.unfinished, folder = config, Path(config.hydra.sweep.dir)
        if is_leader() and any(folder.rglob("job.json")) and (folder / "multirun.yaml").is_file():
            earlier = yaml.safe_load((folder / "multirun.yaml").read_text(encoding="utf-8"))
            if earlier["hydra"]["overrides"]["task"] != list(config.hydra.overrides.task):
                with exit_on_bad_input():
                    raise InputError(f"{folder} already holds another sweep. Choose another hydra.sweep.dir.")

    def on_multirun_end(self, config: DictConfig, **_: Any) -> None:
        try:
            if is_leader():
                self._summarise(config)
        except Exception:  # of which Hydra would only warn, and then exit as if all had gone well
            traceback.print_exc()
            sys.exit(2)

    def _summarise(self, config: DictConfig) -> None:
        folder = Path(config.hydra.sweep.dir)
        records = {path.parent: json.loads(path.read_bytes()) for path in folder.rglob("job.json")}
        outcomes = []
        for job, record in sorted(records.items(), key=lambda item: item[1]["number"]):
            metrics = read_metrics(job) if (job / "metrics.json").is_file() else None
            error = None if metrics else record["error"]
            outcomes.append(Outcome(job, record["overrides"], metrics, record.get("references", {}), error))
        with exit_on_bad_input():
            if any(outcome.metrics for outcome in outcomes):
                own = config.get("own_summary")
                usual = {"_target_": "fd.report.sweep.summarise_sweep", **plain(config.summary)}
                call("summary", plain(own) if own else usual, folder, outcomes)
            if failed := sum(outcome.error is not None for outcome in outcomes):
                raise InputError(
                    f"{failed} of {len(outcomes)} jobs failed; each one's job.json has the cause."
                )
