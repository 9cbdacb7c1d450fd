"""Picks a bounded, evenly spread share of a list, array or tensor."""

import math
from typing import Any, cast


def evenly[T](items: T, most: int) -> T:
    """Every n-th item from the first, with the least n that leaves at most `most`."""
    rows = cast(Any, items)
    return rows[:: math.ceil(len(rows) / most)]
