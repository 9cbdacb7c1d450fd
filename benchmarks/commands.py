"""Runs the scripts as a user would, and reads their cost from the operating system."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.tables import ROOT

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# A child's peak memory starts at its parent's, so a small launcher stands between.
_LAUNCHER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:])
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print("", usage.ru_utime + usage.ru_stime, peak, file=sys.stderr)
sys.exit(status)
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float
    output: str


def run_script(script: str, *arguments: object, one_thread: bool = True) -> Cost:
    environment = {key: value for key, value in os.environ.items() if key not in ONE_THREAD}
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", _LAUNCHER, sys.executable, ROOT / f"{script}.py", *map(str, arguments)],
        env=environment | (ONE_THREAD if one_thread else {}),
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    cpu_seconds, peak_bytes = map(float, done.stderr.split()[-2:])
    return Cost(time.perf_counter() - start, cpu_seconds, peak_bytes / 1e6, done.stdout)


def train(folder: Path, cache: Path, *overrides: str, one_thread: bool = True) -> tuple[Cost, dict[str, Any]]:
    places = (f"hydra.run.dir='{folder}'", f"cache_dir='{cache}'")
    cost = run_script("train", *overrides, *places, one_thread=one_thread)
    return cost, json.loads((folder / "metrics.json").read_bytes())
