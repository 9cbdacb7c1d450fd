"""Fills the docs' tables and figures from the result files: `python -m benchmarks.tables [PAGE...]`.

`<!-- table: FILE COLUMN... -->` asks for those columns of `results/FILE.csv`; `COLUMN=A,B` among them keeps
only the rows with those values. `<!-- grid: FILE COLUMN -->` lays out cases named ROW__COLUMN, and
`<!-- pivot: FILE COLUMN KEY... -->` the cases against those keys.
`<!-- quality: FILE COLUMN... -->` is a table whose last row is the generators' control, and
`<!-- figure: FILE ROW COLUMN -->` quotes one value, naming its row by the first column. Each ends at
`<!-- end -->`.
"""

import csv
import re
import sys
from pathlib import Path
from typing import Any

from fd.evaluation.summary import cell, grid, heading, pivot

ROOT = Path(__file__).resolve().parents[1]
RESULTS = ROOT / "benchmarks" / "results"
_MARKED = re.compile(r"(<!-- (table|grid|pivot|quality|figure): (.+?) -->).*?(<!-- end -->)", re.DOTALL)
_NAMES = {
    "paper_a": "SDP, DDPM and CNN (`paper_a`)",
    "paper_b": "GAF and parallel DCNN (`paper_b`)",
    "paper_c": "wavelet packets and deep forest (`paper_c`)",
}


def pages() -> list[Path]:
    return [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def filled(text: str) -> str:
    return _MARKED.sub(lambda match: match[1] + _content(match[2], *match[3].split()) + match[4], text)


def _content(kind: str, name: str, *words: str) -> str:
    with (RESULTS / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        texts = list(csv.DictReader(file))
    for key, _, values in (word.partition("=") for word in words if "=" in word):
        texts = [row for row in texts if row[key] in values.split(",")]
    rows = [{key: _parsed(text) for key, text in row.items()} for row in texts]
    if kind == "figure":
        (row,) = (row for row in rows if str(next(iter(row.values()))).replace(" ", "_") == words[0])
        return cell(row, words[1], words[1] == "published")
    rows = [row | {"case": _NAMES[row["case"]]} if row.get("case") in _NAMES else row for row in rows]
    columns = [word for word in words if "=" not in word]
    if missing := set(columns) - {key.removesuffix("_low") for key in rows[0]}:
        raise KeyError(f"{name}.csv has no {', '.join(missing)}")
    if kind == "grid":
        header, *body = grid(
            [{key: row[key] for key in row if "seconds" not in key} for row in rows],
            columns[0],
            ["published"],
        )
    elif kind == "pivot":
        header, *body = pivot(rows, columns[1:], columns[0])
    else:
        if kind == "quality":
            control = {key.removeprefix("control_"): own for key, own in rows[0].items() if "control_" in key}
            rows.append(control | {columns[0]: "control"})
        header = list(map(heading, columns))
        body = [[cell(row, key, key == "published") for key in columns] for row in rows]
    return "\n" + "".join(f"| {' | '.join(line)} |\n" for line in (header, ["---"] * len(header), *body))


def _parsed(text: str) -> Any:
    return float(text) if re.fullmatch(r"-?[\d.]+(e[+-]?\d+)?", text) else text or None


if __name__ == "__main__":
    for page in map(Path, sys.argv[1:] or pages()):
        page.write_text(filled(page.read_text(encoding="utf-8")), encoding="utf-8")
