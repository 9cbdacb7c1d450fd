"""Measures the speed table: `python -m benchmarks [GROUP...]`. Rows of other groups stay as they were.

`python -m benchmarks field` scores the built-in model on other people's rigs instead.
"""

import csv
import importlib
import sys

from benchmarks.tables import RESULTS
from fd.storage import write_csv

GROUPS = ("diffusion", "transforms", "forest", "training", "sweep", "diagnosis")


def main(chosen: list[str]) -> None:
    if unknown := set(chosen) - {*GROUPS, "field"}:
        sys.exit(f"{min(unknown)} is unknown. Choose from {', '.join(GROUPS)}, field.")
    if "field" in chosen:
        importlib.import_module("benchmarks.field").main()
    target = RESULTS / "speed.csv"
    for group in (group for group in chosen if group in GROUPS):
        measured = []
        for row in importlib.import_module(f"benchmarks.{group}").rows():
            print(f"{row.work}: {row.ratio:.3g} x {row.peer}; {row.agreement}", flush=True)
            measured.append({**vars(row), "ratio": row.ratio, "group": group})
        earlier = csv.DictReader(target.read_text(encoding="utf-8").splitlines() if target.exists() else [])
        rows = [row for row in earlier if row["group"] != group or not measured] + measured
        write_csv(target, sorted(rows, key=lambda row: GROUPS.index(row["group"])))


if __name__ == "__main__":
    main(sys.argv[1:] or list(GROUPS))
