"""Divides recordings into a training and a test part, before any window is cut.

A bearing, a recording or a source file is on one side only, whatever its labels. A class that cannot be
divided by one of these falls back to the next, and no other class then holds its bearings out.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field

from scipy.cluster.hierarchy import DisjointSet

from fd.errors import InputError, require_count
from fd.signals.recording import Machine, Recording

log = logging.getLogger(__name__)

TEST_SHARE = 0.25
_GROUPS: dict[str, Callable[[Recording], str | None]] = {
    "bearing": lambda recording: recording.bearing_id,
    "condition": lambda recording: recording.condition,
    "recording": lambda recording: recording.name,
}
_CHOICES = (*_GROUPS, "time", "random_windows", "test_only")
KINDS = ("rig", *_CHOICES)  # all but the last run from strict to leaky
Unit = frozenset[Recording]  # recordings that must stay on one side


@dataclass(frozen=True)
class Choice:
    """How one class was split, and why."""

    kind: str
    reason: str


@dataclass(frozen=True)
class Parts:
    train: list[Recording]
    test: list[Recording]
    choices: dict[str, Choice]
    validation: list[Recording] = field(default_factory=list)
    unlabelled: list[Recording] = field(default_factory=list)  # of the test side, to adapt to

    @property
    def kind(self) -> str:
        """The least strict kind that any class used."""
        return max((choice.kind for choice in self.choices.values()), key=KINDS.index)

    def bearings_seen(self, label: str) -> bool | None:
        """Whether a test bearing of the class was trained on, under any label; None if that is not known."""
        if self.choices[label].kind == "rig":
            return False
        trained, tested = self.train + self.validation, by_label(self.test).get(label, [])
        if {(own.origin, own.label) for own in trained} & {(own.origin, label) for own in tested}:
            return True
        if {own.bearing_id for own in trained} & {own.bearing_id for own in tested} - {None}:
            return True
        return None if trained and not groups(trained + tested, "bearing") else False


@dataclass(frozen=True)
class Split:
    kind: str = "auto"
    fold: int = 0
    test: Sequence[str | int] | str | int | None = None  # the held-out bearings, conditions or recordings
    validation: bool = True  # carve a validation part from the training part, if there is enough of it

    def __post_init__(self) -> None:
        require_count("split.fold", self.fold, least=0)
        if self.kind not in ("auto", *_CHOICES):
            raise InputError(f"split.kind={self.kind} is unknown. Choose from auto, {', '.join(_CHOICES)}.")

    def __call__(self, recordings: Sequence[Recording], window: int) -> Parts:
        """`window` is the window length, which is also a time split's gap."""
        classes, named = by_label(recordings), self._named(recordings)
        everything = [recording for members in classes.values() for recording in members]
        if self.kind == "test_only":
            choice = Choice(self.kind, "no real signal is trained on")
            return Parts([], everything, dict.fromkeys(classes, choice))
        if self.kind == "random_windows":
            choice = Choice(self.kind, "leaky: the windows overlap")
            return Parts(everything, list(everything), dict.fromkeys(classes, choice))
        free = self.kind == "auto" or named is not None
        kinds = [kind for kind in _GROUPS if free or kind == self.kind]
        parts = divide(recordings, kinds, TEST_SHARE, window, self.fold, named=named)
        for label, choice in parts.choices.items():
            if not free and choice.kind != self.kind:
                raise InputError(
                    f"split={self.kind} needs two {self.kind}s in every class, but {label!r} has "
                    f"{choice.reason}. Use split=auto, which chooses per class."
                )
            for side, part in (("training", parts.train), ("test", parts.test)):
                if all(recording.label != label for recording in part):
                    raise InputError(
                        f"split={choice.kind} leaves class {label!r} no {side} signal. Hold out something "
                        f"else with split.test, or record at least {3 * window} samples of it."
                    )
        return parts

    def names(self) -> set[str]:
        return set(map(str, [self.test] if isinstance(self.test, str | int | float) else self.test or []))

    def _named(self, recordings: Sequence[Recording]) -> tuple[str, set[str]] | None:
        """Whether `test` names bearings, conditions or recordings, and which."""
        if not (names := self.names()):
            return None
        if self.kind != "auto" and self.kind not in _GROUPS:
            raise InputError(f"split.test needs split=bearing, condition or recording, not {self.kind}.")
        kinds = list(_GROUPS) if self.kind == "auto" else [self.kind]
        for kind in kinds:
            if names <= set(groups(recordings, kind)):
                return kind, names
        valid = "; ".join(
            f"{kind}s: {', '.join(groups(recordings, kind)) or 'none stated'}" for kind in kinds
        )
        raise InputError(f"split.test={sorted(names)} is not in the data. Valid {valid}.")


def by_label(recordings: Iterable[Recording]) -> dict[str, list[Recording]]:
    classes = defaultdict(list)
    for recording in recordings:
        classes[recording.label].append(recording)
    return dict(classes)


def groups(recordings: Sequence[Recording], kind: str) -> list[str]:
    """The distinct bearings, conditions or recordings; none if any recording does not state its own."""
    names = [_GROUPS[kind](recording) for recording in recordings]
    return [] if None in names else sorted(set(map(str, names)))


def divide(
    recordings: Sequence[Recording],
    kinds: Sequence[str],
    share: float,
    window: int,
    fold: int = 0,
    least: int = 2,
    named: tuple[str, set[str]] | None = None,
) -> Parts:
    """Holds out `share` of each class: by the first of `kinds` with `least` groups, else in time."""
    classes = by_label(recordings)
    choices: dict[str, Choice] = {}
    passed: dict[str, list[str]] = {label: [] for label in classes}
    held: set[Recording] = set()
    if named:
        for unit in set(_units(recordings, named[0]).values()):
            held |= unit if any(_GROUPS[named[0]](own) in named[1] for own in unit) else set()
        choices = {own.label: Choice(named[0], "named by split.test") for own in held}
    for kind in kinds:
        counts = {label: len(groups(classes[label], kind)) for label in classes if label not in choices}
        # A bearing is new only if no class trains on it. A condition may recur on another bearing.
        scope = [own for own in recordings if own.label in counts or (kind == "bearing" and own not in held)]
        enough = {label: classes[label] for label, count in counts.items() if count >= least}
        divided, chosen = _hold_out(enough, _units(scope, kind), kind, share, fold)
        held |= chosen
        for label, count in counts.items():
            found = {0: f"{kind}s not stated", 1: f"one {kind}"}.get(count, f"{count} {kind}s")
            shared = label in enough and label not in divided
            passed[label].append(f"{found} that share a file or another class" if shared else found)
            if label in divided:
                choices[label] = Choice(kind, ", ".join(passed[label]))
    train, test = [], []
    for label, members in classes.items():
        kept, out = [own for own in members if own not in held], [own for own in members if own in held]
        if label not in choices:
            kept, out = divide_in_time(members, share, window, fold)
            choices[label] = Choice("time", ", ".join(passed[label]) or "as asked")
        train += kept
        test += out
    return Parts(_apart(train, test), test, {label: choices[label] for label in classes})


def _units(recordings: Sequence[Recording], kind: str) -> dict[Recording, Unit]:
    """Each recording's unit: all that it is linked to through its group or its source file."""
    linked = DisjointSet(recordings)
    first: dict[tuple[str, str], Recording] = {}
    for recording in recordings:
        for link, name in ((kind, _GROUPS[kind](recording)), ("file", recording.origin)):
            if name:
                linked.merge(first.setdefault((link, name), recording), recording)
    return {recording: unit for unit in map(frozenset, linked.subsets()) for recording in unit}


def _hold_out(
    classes: dict[str, list[Recording]], unit_of: dict[Recording, Unit], kind: str, share: float, fold: int
) -> tuple[Collection[str], set[Recording]]:
    """The classes that whole units can be held out for, and the recordings of those units.

    A class takes its last units in fold 0, those before them in fold 1, and so on. The class with the
    fewest chooses first, and what it takes counts for the others too.
    """
    units = {
        label: list(
            dict.fromkeys(unit_of[own] for own in sorted(members, key=lambda r: str(_GROUPS[kind](r))))
        )
        for label, members in classes.items()
    }
    wanted = {label: max(1, round(share * len(own))) for label, own in units.items()}
    held: set[Unit] = set()
    taken = dict.fromkeys(classes, 0)
    for label in sorted(classes, key=lambda label: len(units[label])):
        for index in range(len(units[label])):
            if taken[label] >= wanted[label]:
                break
            unit = units[label][(-1 - fold * wanted[label] - index) % len(units[label])]
            touched = {own.label for own in unit}
            if unit in held or not touched <= set(classes):
                continue
            # Every class keeps a unit to train on, and gives more than its share only for another's first.
            most = {other: len(units[other]) - 1 for other in touched}
            if all(taken[own] < (min(wanted[own], most[own]) if taken[label] else most[own]) for own in most):
                held.add(unit)
                taken |= {other: taken[other] + 1 for other in touched}
        if not taken[label]:
            others = {other: members for other, members in classes.items() if other != label}
            return _hold_out(others, unit_of, kind, share, fold)
    return classes.keys(), set().union(*held)


def _apart(train: list[Recording], test: list[Recording]) -> list[Recording]:
    """Leaves out the training channels of whatever stretch of a file is held out in another channel."""
    tested = defaultdict(list)
    for piece in test:
        tested[piece.origin].append(range(piece.start, piece.start + len(piece)))
    kept = [
        piece
        for piece in train
        if not piece.origin
        or all(
            piece.start >= span.stop or span.start >= piece.start + len(piece)
            for span in tested[piece.origin]
        )
    ]
    if len(kept) < len(train):
        log.warning("%d channels are not trained on, as their files are held out.", len(train) - len(kept))
    return kept


def divide_in_time(
    recordings: Sequence[Recording], share: float, window: int, fold: int = 0
) -> tuple[list[Recording], list[Recording]]:
    """Holds out a stretch of each recording (its end, in fold 0), a window's gap away from the rest."""
    kept, held = [], []
    for recording in recordings:
        length = max(window, int(share * len(recording)))
        if len(recording) < length + 2 * window:
            kept.append(recording)
            continue
        stop = len(recording) - fold % (len(recording) // length) * length
        held.append(recording.piece(stop - length, stop))
        kept += [
            recording.piece(0, max(0, stop - length - window)),
            recording.piece(stop + window, len(recording)),
        ]
    return [piece for piece in kept if len(piece) >= window], held


def set_aside(
    test: Sequence[Recording], share: float, window_of: Callable[[Machine], int]
) -> tuple[list[Recording], list[Recording]]:
    """What stays for the test, and `share` of it that does not: each recording's start, a window's gap away.

    Of the recordings that are too short to divide, whole ones are taken in turn.
    """
    kept, aside, short = [], [], dict[str, bool]()
    for own in sorted(test, key=lambda own: (own.name, own.start)):  # an order that says nothing of labels
        window = window_of(own.machine)
        length = max(window, int(share * len(own)))
        if len(own) >= length + 2 * window:
            aside.append(own.piece(0, length))
            kept.append(own.piece(length + window, len(own)))
        else:
            due = int(share * (len(short) + 1)) > int(share * len(short))
            (aside if short.setdefault(own.origin, due) else kept).append(own)
    return kept, _apart(aside, kept)
