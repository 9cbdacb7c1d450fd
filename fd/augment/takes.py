"""The training signal taken apart, and put together again as clips at any of the machine's conditions."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.fft import irfft, rfft, rfftfreq

from fd.data.splits import by_label
from fd.errors import InputError
from fd.signals import excitation
from fd.signals.bearing import NORMAL
from fd.signals.recording import Machine, Recording
from fd.signals.windows import spread
from fd.thinning import evenly

MOST_CLIPS, CLIP_WINDOWS = 256, 2  # for each class, and how many windows long each is
_LONGEST, _MOST = 1 << 16, 1 << 21  # samples of a take, and of a class's takes
_LEAD = 128  # samples
_SAME_SPEED = 0.03
_FURTHEST = 10.0  # the largest factor between two speeds
_LEAST_EXCESS = 0.25  # of a fault's power: its recording may be quieter than the healthy one
_SEVERITY_DB = 4.0  # the deviation of a fault's level at a condition where it is unknown


@dataclass(frozen=True, eq=False)
class Take:
    """A stretch of one recording."""

    recording: Recording
    colour: np.ndarray  # of all of that recording's takes

    @cached_property
    def excitation(self) -> np.ndarray:
        """Without its start, where ringing from before the take would pass for a blow."""
        return excitation.coloured(self.recording.samples, -self.colour)[
            min(_LEAD, len(self.recording) // 4) :
        ]

    @cached_property
    def powers(self) -> np.ndarray:
        return excitation.band_powers(self.excitation, self.recording.machine)

    @cached_property
    def floors(self) -> np.ndarray:
        """Each band's power between the impacts."""
        return np.maximum(np.median(self.powers, axis=1), 1e-3)

    @cached_property
    def impacts(self) -> np.ndarray:
        return excitation.impacts(self.powers / self.floors[:, None])

    @cached_property
    def loop(self) -> int:
        return excitation.loop_length(self.impacts)

    def excerpt(self, rows: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
        """`count` columns of rows that run beside the take, from anywhere."""
        if count <= rows.shape[-1]:
            start = rng.integers(rows.shape[-1] - count + 1)
            return rows[..., start : start + count]
        return excitation.looped(rows, self.loop, int(rng.integers(rows.shape[-1])), count)


@dataclass(frozen=True, eq=False)
class Clip:
    """Signal that is to be drawn: a take as it would sound at `rpm`, over any healthy `background`."""

    take: Take
    rpm: float | None
    colour: np.ndarray
    background: Take | None = None

    @property
    def factor(self) -> float:
        """How many times as fast as the take it runs."""
        return self.rpm / self.take.recording.rpm if self.rpm and self.take.recording.rpm else 1.0

    def impacts(self, length: int, rng: np.random.Generator) -> np.ndarray:
        played = self.take.excerpt(self.take.impacts, math.ceil(length * self.factor), rng)
        return excitation.retimed(played, self.factor, length)

    def recording(self, drawn: np.ndarray, rng: np.random.Generator) -> Recording:
        """With `drawn` as its excitation."""
        source, samples = self.take.recording, excitation.coloured(drawn, self.colour)
        if source.bandwidth_hz:
            kept = rfftfreq(len(samples), 1 / source.fs_hz) < source.bandwidth_hz
            samples = irfft(rfft(samples) * kept, len(samples))
        if self.background:
            healthy = self.background.excerpt(self.background.recording.samples, len(samples), rng)
            samples += healthy - healthy.mean()
        condition = (self.background or self.take).recording.condition
        return replace(
            source, samples=samples.astype(np.float32), rpm=self.rpm, speed=None, condition=condition, name=""
        )


Played = Mapping[str, Sequence[tuple[Clip, Recording]]]  # by class: the first channel's clip, and the signal


class Takes:
    """Of one channel. Given the same random numbers, every channel's choose the same clips and stretches."""

    def __init__(self, recordings: Sequence[Recording]) -> None:
        self.by_label = {label: list(_takes(members)) for label, members in by_label(recordings).items()}
        self.healthy = self.by_label.get(NORMAL, [])

    def machines(self, speeds: Sequence[float] | None) -> list[Machine]:
        """All that clips may be drawn for."""
        own = dict.fromkeys(take.recording.machine for takes in self.by_label.values() for take in takes)
        return [replace(machine, rpm=rpm) for machine in own for rpm in speeds] if speeds else list(own)

    def clips(self, label: str, speeds: Sequence[float] | None, rng: np.random.Generator) -> Iterator[Clip]:
        """Without end: at each of `speeds`, or else each condition of this class and the healthy one."""
        takes = self.by_label[label]
        if speeds and not all(take.recording.rpm for take in takes):
            raise InputError(
                f"To draw {label!r} at another speed, give its own: data.rpm, or a manifest's rpm."
            )
        places = [replace(takes[0].recording, rpm=rpm, condition=None) for rpm in speeds or ()]
        for take in [] if speeds else takes + self.healthy:
            if not any(_alike(take.recording, place) for place in places):
                places.append(take.recording)
        while True:
            for place in (places[index] for index in rng.permutation(len(places))):
                if own := [take for take in takes if _alike(take.recording, place)]:
                    take = own[rng.integers(len(own))]
                    yield Clip(take, place.rpm if speeds else take.recording.rpm, take.colour)
                else:
                    yield self._moved(takes[rng.integers(len(takes))], place, rng)

    def _moved(self, take: Take, place: Recording, rng: np.random.Generator) -> Clip:
        """What a fault adds to the healthy signal is laid over the other condition's, and as much louder."""
        clip = Clip(take, place.rpm and take.recording.rpm and place.rpm, take.colour)
        if not 1 / _FURTHEST <= clip.factor <= _FURTHEST:
            raise InputError(
                f"{take.recording.name} runs at {take.recording.rpm:g} rpm, and cannot be drawn at "
                f"{clip.rpm:g}: the limit is a factor of {_FURTHEST:g}. Name nearer speeds with augment.rpm."
            )
        if not (there := [own for own in self.healthy if _alike(own.recording, place)]):
            return clip
        background = there[rng.integers(len(there))]
        here = [own for own in self.healthy if _alike(own.recording, take.recording)] or self.healthy
        before, after = (np.mean([own.colour for own in side], axis=0) for side in (here, there))
        excess = np.log(np.maximum(1 - np.exp(2 * (before - take.colour)), _LEAST_EXCESS)) / 2
        louder = np.median(after - before) + rng.normal(0, _SEVERITY_DB) * math.log(10) / 20
        return replace(clip, colour=take.colour + excess + louder, background=background)


def channel_takes(recordings: Sequence[Recording]) -> list[Takes]:
    return [Takes(own) for own in zip(*(own.by_channel for own in recordings), strict=True)] or [Takes([])]


def _takes(recordings: Sequence[Recording]) -> Iterator[Take]:
    pieces = [piece for own in recordings for piece in spread(own, _LONGEST, _MOST // _LONGEST, overlap=0.5)]
    sources = defaultdict(list)
    for piece in evenly(pieces, math.ceil(len(pieces) * _MOST / sum(map(len, pieces)))):
        sources[piece.name].append(piece)
    for own in sources.values():
        colour = excitation.colour([piece.samples for piece in own], own[0].machine)
        yield from (Take(piece, colour) for piece in own)


def _alike(first: Recording, second: Recording) -> bool:
    """Whether they are at one operating condition, as far as they say."""
    if first.condition and second.condition and first.condition != second.condition:
        return False
    return not (first.rpm and second.rpm) or abs(math.log(first.rpm / second.rpm)) < _SAME_SPEED
