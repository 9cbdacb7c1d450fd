"""A NumPy array file."""

from pathlib import Path

import numpy as np

from fd.data.readers.arrays import array_columns
from fd.data.readers.channel import Channel
from fd.data.readers.columns import signals


def read(path: Path) -> list[Channel]:
    # Mapped anew for each block, so that the pages already read do not stay in memory.
    return signals(array_columns(path, "", lambda: np.lib.format.open_memmap(path, mode="r")))
