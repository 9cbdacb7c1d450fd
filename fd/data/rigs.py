"""Several datasets as one, so that a whole rig can be held out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from fd.components import Settings, build
from fd.data.base import Dataset, Published
from fd.data.splits import Choice, Parts, Split
from fd.errors import InputError, require_number
from fd.signals.recording import Recording


@dataclass(frozen=True)
class Rigs(Published):
    """`rigs` holds each one's dataset settings under its name."""

    rigs: Mapping[str, Settings | None] = field(default_factory=dict)
    seconds: float | None = None  # from each recording's start, so that long ones do not outweigh the rest

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.seconds is not None:
            require_number("data.seconds", self.seconds, least=0.01)
        for key in ("root", "rpm", "bearing", "geometry", "orders", "channel"):
            if getattr(self, key) is not None:
                raise InputError(f"data.{key} cannot hold for every rig. Set +data.rigs.NAME.{key}.")

    @cached_property
    def members(self) -> dict[str, Dataset]:
        return {rig: build(Dataset, settings) for rig, settings in self.rigs.items() if settings}

    @property
    def simulated(self) -> bool:  # type: ignore[override]
        return any(own.simulated for own in self.members.values())

    def notice(self) -> str:
        return " ".join(filter(None, (own.notice() for own in self.members.values())))

    def read(self) -> Iterator[Recording]:
        for rig, dataset in self.members.items():
            for number, own in enumerate(dataset.read()):
                yield replace(
                    own.first(self.seconds),
                    name=f"{rig}/{own.name or number}",
                    source=own.source and f"{rig}/{own.source}",
                    bearing_id=own.bearing_id and f"{rig}/{own.bearing_id}",
                    condition=own.condition and f"{rig}/{own.condition}",
                )

    def split(self, recordings: Sequence[Recording], split: Split, window: int) -> Parts:
        """Holds out the rigs that `split.test` names, or else the one whose turn `split.fold` is."""
        if split.kind != "auto":
            return split(recordings, window)
        rigs = list(self.members)
        held = split.names() or {rigs[split.fold % len(rigs)]}
        if not held < set(rigs):
            raise InputError(f"split.test={sorted(held)}: name some, not all, of the rigs {', '.join(rigs)}.")
        choice = Choice("rig", f"all of {', '.join(sorted(held))}")
        parts = Parts([], [], {own.label: choice for own in recordings})
        for own in recordings:
            (parts.test if own.name.partition("/")[0] in held else parts.train).append(own)
        return parts
