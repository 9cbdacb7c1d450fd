"""What a run tells its user. Text is printed as it is, never read as markup."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from tqdm import tqdm

from fd.training.ranks import is_leader


def _console() -> Console:
    width = None if sys.stdout.isatty() else 200
    return Console(markup=False, highlight=False, emoji=False, quiet=not is_leader(), width=width)


def say(text: str) -> None:
    _console().print(text, soft_wrap=True)


def show_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    table = Table(box=box.SIMPLE_HEAD)
    for title in header:
        table.add_column(title, overflow="fold")
    for row in rows:
        table.add_row(*map(str, row))
    _console().print(table)


def progress_bar(title: str, total: int, initial: int = 0, visible: bool = True) -> tqdm:
    interval = 0.2 if sys.stderr.isatty() else 30  # a log file needs few updates
    return tqdm(
        desc=title, total=total, initial=initial, mininterval=interval, maxinterval=60, disable=not visible
    )
