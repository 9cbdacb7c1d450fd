"""The test-rig recordings of the Society for Machinery Failure Prevention Technology."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from fd.data.base import Published
from fd.data.readers import read_recording, signal_files
from fd.data.readers.mat import mat_variables
from fd.errors import InputError
from fd.signals.bearing import NORMAL
from fd.signals.catalogue import CATALOGUE
from fd.signals.recording import Recording

# The set's three recordings from other machines have no such name, and are passed over.
_NAME = re.compile(r"(baseline|innerracefault|outerracefault)(_vload)?_\d+\.mat")
_LABELS = {"baseline": NORMAL, "innerracefault": "inner", "outerracefault": "outer"}


@dataclass(frozen=True)
class Mfpt(Published):
    """Whichever of the publisher's files are there, at any depth."""

    channel: str | int | None = None  # its files have one

    def read(self) -> list[Recording]:
        if isinstance(self.channel, list | tuple):
            raise InputError("MFPT's recordings have one channel. Leave out data.channel.")
        recordings = list(self._files())
        if not recordings:
            raise InputError(
                f"{self.folder('mfpt')} holds no MFPT recordings, such as baseline_1.mat. Unpack the "
                "publisher's Fault Data Sets there, or name their folder with data.root."
            )
        return recordings

    def _files(self) -> Iterator[Recording]:
        for path in signal_files(self.folder("mfpt")):
            if match := _NAME.fullmatch(path.name.lower()):
                recording = read_recording(path, channel=self.channel)
                load_lb = mat_variables(path).get("bearing.load")
                yield replace(
                    recording,
                    name=path.name,
                    label=_LABELS[match[1]],
                    rpm=self.rpm or recording.rpm,
                    # From the geometry, because the cage frequency stored in the files does not fit it.
                    orders=self.stated_orders() or CATALOGUE["MFPT"].orders,
                    condition=None if load_lb is None else f"{load_lb:g}",
                    unit="g",
                )
