"""The CWRU protocol of Vieira, Bauler, Rosa and Silva (arXiv 2509.22267): every test bearing is a new one."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fd.data.cwru import Cwru
from fd.data.cwru_files import fetch
from fd.data.splits import Choice, Parts, Split
from fd.errors import InputError
from fd.signals.bearing import NORMAL
from fd.signals.recording import Recording

_FOLDS = "unseen_bearing_folds.csv"
_ENDS = ("DE", "FE")
_FAULTS = ("inner", "outer", "ball")
_SIZES = {"7": "07", "14": "14", "21": "21"}  # as a bearing_id spells them
_NEGATIVES = "train_negatives_sensor"


@dataclass(frozen=True)
class CwruUnseen(Cwru):
    """A fault has its label at the sensor on its own end. At the far end it is a negative, `normal`."""

    end: str = "both"
    healthy_loads: Sequence[int] | int = ()

    def read(self) -> Iterator[Recording]:
        self._folds()  # before anything is downloaded
        entries = self.entries()
        fetch([entry.number for entry in entries], self.folder("cwru"))
        for entry in entries:
            for sensor, recording in zip(_ENDS, self.read_entry(entry, _ENDS), strict=True):
                yield recording if sensor == entry.end else replace(recording, label=NORMAL)

    def split(self, recordings: Sequence[Recording], split: Split, window: int) -> Parts:
        """Holds out one size of each end's faults. Each part has its negatives from one sensor."""
        if split.kind not in ("auto", "bearing") or split.test is not None:
            raise InputError("data=cwru_unseen has its own split. Choose only split.fold, or use data=cwru.")
        folds = self._folds()
        if split.fold not in folds:
            raise InputError(f"split.fold={split.fold} is not among the {len(folds)} folds of {_FOLDS}.")
        held, training_sensor = folds[split.fold]
        choice = Choice("bearing", f"fold {split.fold} of {_FOLDS}")
        parts = Parts([], [], {recording.label: choice for recording in recordings})
        for recording in recordings:
            tested = recording.bearing_id in held
            if recording.label != NORMAL or tested != recording.name.endswith(training_sensor):
                (parts.test if tested else parts.train).append(recording)
        return parts

    def _folds(self) -> dict[int, tuple[set[str], str]]:
        """Each fold's held-out bearings, and the sensor of its training negatives."""
        path = self.folder("cwru") / _FOLDS
        path = path if path.is_file() else Path(__file__).with_name(_FOLDS)  # the user's own, or fd's
        columns = [f"{end}_{fault}" for end in _ENDS for fault in _FAULTS]
        form = f"the columns fold, {', '.join(columns)} (the held-out sizes: 7, 14 or 21) and {_NEGATIVES}"
        try:
            with path.open(encoding="utf-8-sig", newline="") as file:
                return {
                    int(row["fold"]): (
                        {f"{column}_{_SIZES[row[column]]}" for column in columns},
                        _ENDS[_ENDS.index(row[_NEGATIVES])],
                    )
                    for row in csv.DictReader(file)
                }
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path} cannot be read ({error}). It needs {form} (DE or FE).") from error
