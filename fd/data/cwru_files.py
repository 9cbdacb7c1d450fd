"""Which file of the Case Western Reserve University Bearing Data Center holds what, and fetching it."""

import os
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from fd.errors import InputError

PUBLISHER_URL = "https://engineering.case.edu/sites/default/files"
NOMINAL_RPM = (1797.0, 1772.0, 1750.0, 1730.0)  # at 0 to 3 hp
HEALTHY_FILES = (97, 98, 99, 100)
HEALTHY_FS_HZ = 48000  # as their spectra show, although they are often used as 12 kHz

# (rate, faulty end, fault, size in mil): the files at 0 to 3 hp
FAULT_FILES = {
    (12000, "DE", "ball", 7): (118, 119, 120, 121),
    (12000, "DE", "ball", 14): (185, 186, 187, 188),
    (12000, "DE", "ball", 21): (222, 223, 224, 225),
    (12000, "DE", "inner", 7): (105, 106, 107, 108),
    (12000, "DE", "inner", 14): (169, 170, 171, 172),
    (12000, "DE", "inner", 21): (209, 210, 211, 212),
    (12000, "DE", "outer", 7): (130, 131, 132, 133),
    (12000, "DE", "outer", 14): (197, 198, 199, 200),
    (12000, "DE", "outer", 21): (234, 235, 236, 237),
    (12000, "FE", "ball", 7): (282, 283, 284, 285),
    (12000, "FE", "ball", 14): (286, 287, 288, 289),
    (12000, "FE", "ball", 21): (290, 291, 292, 293),
    (12000, "FE", "inner", 7): (278, 279, 280, 281),
    (12000, "FE", "inner", 14): (274, 275, 276, 277),
    (12000, "FE", "inner", 21): (270, 271, 272, 273),
    (12000, "FE", "outer", 7): (294, 295, 296, 297),
    (12000, "FE", "outer", 14): (313, 309, 311, 312),
    (12000, "FE", "outer", 21): (315, 316, 317, 318),
    (48000, "DE", "ball", 7): (122, 123, 124, 125),
    (48000, "DE", "ball", 14): (189, 190, 191, 192),
    (48000, "DE", "ball", 21): (226, 227, 228, 229),
    (48000, "DE", "inner", 7): (109, 110, 111, 112),
    (48000, "DE", "inner", 14): (174, 175, 176, 177),
    (48000, "DE", "inner", 21): (213, 214, 215, 217),
    (48000, "DE", "outer", 7): (135, 136, 137, 138),
    (48000, "DE", "outer", 14): (201, 202, 203, 204),
    (48000, "DE", "outer", 21): (238, 239, 240, 241),
}


def fetch(numbers: Sequence[int], folder: Path) -> None:
    """Downloads the files that `folder` lacks, checking each against the publisher's known checksum."""
    missing = [name for number in numbers if not (folder / (name := f"{number}.mat")).is_file()]
    if not missing:
        return
    import pooch

    lines = files("fd.data").joinpath("cwru.sha256").read_text(encoding="ascii").splitlines()
    checksums = {name: checksum for checksum, name in map(str.split, lines)}
    url = os.environ.get("FD_CWRU_URL", PUBLISHER_URL)
    for index, name in enumerate(missing):
        try:
            pooch.retrieve(f"{url}/{name}", checksums[name], name, folder, progressbar=True)
        except (OSError, ValueError) as error:
            cause = "its checksum is wrong" if isinstance(error, ValueError) else type(error).__name__
            raise InputError(
                f"Could not download {url}/{name} ({cause}). Put these files from {url}/ into {folder}, or "
                f"point FD_DATA or data.root at a copy: {', '.join(missing[index:])}."
            ) from error
