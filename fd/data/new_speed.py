"""A folder under the protocol of `bench_new_speed`: the faults are known at one speed, and health at all."""

from collections.abc import Sequence
from dataclasses import dataclass

from fd.data.folder import Folder
from fd.data.splits import Choice, Parts, Split, by_label, divide_in_time
from fd.errors import InputError
from fd.signals.bearing import NORMAL
from fd.signals.recording import Recording


@dataclass(frozen=True)
class NewSpeed(Folder):
    fault_rpm: float = 0.0  # as the manifest states it

    def split(self, recordings: Sequence[Recording], split: Split, window: int) -> Parts:
        """Tests on the faults at every other speed, and on the later half of each healthy recording."""
        if split.kind != "auto" or split.test is not None:
            raise InputError("This data has a split of its own. Leave out split, and set data.fault_rpm.")
        classes = by_label(recordings)
        train, test = divide_in_time(classes.pop(NORMAL, []), 0.5, window)
        choices = {NORMAL: Choice("time", "healthy signal is known at every speed")}
        for label, members in classes.items():
            if len({own.rpm == self.fault_rpm for own in members}) < 2:
                raise InputError(
                    f"data.fault_rpm={self.fault_rpm:g}: {label!r} needs that speed and another."
                )
            train += [own for own in members if own.rpm == self.fault_rpm]
            test += [own for own in members if own.rpm != self.fault_rpm]
            choices[label] = Choice("condition", f"trained at {self.fault_rpm:g} rpm alone")
        return Parts(train, test, choices)
