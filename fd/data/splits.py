"""Divides recordings into a training and a test part, before any window is cut."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from fd.errors import InputError
from fd.signals.recording import Recording

TEST_SHARE = 0.25
_GROUPS: dict[str, Callable[[Recording], str | None]] = {
    "bearing": lambda recording: recording.bearing_id,
    "condition": lambda recording: recording.condition,
    "recording": lambda recording: recording.name,
}
KINDS = (*_GROUPS, "time", "random_windows", "test_only")  # the first five run from strict to leaky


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

    @property
    def kind(self) -> str:
        """The least strict kind that any class used."""
        return max((choice.kind for choice in self.choices.values()), key=KINDS.index)


@dataclass(frozen=True)
class Split:
    kind: str = "auto"
    fold: int = 0
    test: Sequence[str | int] | str | int | None = None  # the held-out bearings, conditions or recordings
    validation: bool = True  # carve a validation part from the training part, if there is enough of it

    def __call__(self, recordings: Sequence[Recording], window: int) -> Parts:
        """Splits each class on its own. `window` is the window length, which is also a time split's gap."""
        if self.kind not in ("auto", *KINDS):
            raise InputError(f"split.kind={self.kind} is unknown. Choose from auto, {', '.join(KINDS)}.")
        parts = Parts([], [], {})
        named_kind = self._named_kind(recordings)
        for label, members in by_label(recordings).items():
            if self.kind == "test_only":
                train, test, choice = [], members, Choice(self.kind, "no real signal is trained on")
            elif self.kind == "random_windows":
                train, test, choice = members, members, Choice(self.kind, "leaky: the windows overlap")
            else:
                choice = self._choose(label, members, named_kind)
                train, test = self._divide(members, choice.kind, window, named_kind)
                if not (train and test):
                    raise InputError(
                        f"split={choice.kind} leaves class {label!r} no {'test' if train else 'training'} "
                        f"signal. Hold out something else, or record at least {3 * window} samples of it."
                    )
            parts.train.extend(train)
            parts.test.extend(test)
            parts.choices[label] = choice
        return parts

    def _named(self) -> set[str]:
        names = [self.test] if isinstance(self.test, str | int | float) else self.test or []
        return set(map(str, names))

    def _named_kind(self, recordings: Sequence[Recording]) -> str | None:
        """What `test` names: bearings, conditions or recordings."""
        if not self._named():
            return None
        kinds = list(_GROUPS) if self.kind == "auto" else [self.kind]
        if self.kind != "auto" and self.kind not in _GROUPS:
            raise InputError(f"split.test needs split=bearing, condition or recording, not {self.kind}.")
        for kind in kinds:
            if self._named() <= set(groups(recordings, kind)):
                return kind
        valid = "; ".join(
            f"{kind}s: {', '.join(groups(recordings, kind)) or 'none stated'}" for kind in kinds
        )
        raise InputError(f"split.test={sorted(self._named())} is not in the data. Valid {valid}.")

    def _choose(self, label: str, members: list[Recording], named_kind: str | None) -> Choice:
        if named_kind and self._named() & set(groups(members, named_kind)):
            return Choice(named_kind, "named by split.test")
        if self.kind == "time":
            return Choice("time", "as asked")
        passed: list[str] = []
        for kind in _GROUPS if self.kind == "auto" or named_kind else [self.kind]:
            count = len(groups(members, kind))
            if count > 1:
                return Choice(kind, ", ".join([*passed, f"{count} {kind}s"]))
            passed.append(f"one {kind}" if count else f"{kind}s not stated")
        if self.kind != "auto" and not named_kind:
            raise InputError(
                f"split={self.kind} needs two {self.kind}s in every class, but {label!r} has {passed[0]}. "
                "Use split=auto, which chooses per class."
            )
        return Choice("time", ", ".join(passed))

    def _divide(
        self, members: list[Recording], kind: str, window: int, named_kind: str | None
    ) -> tuple[list[Recording], list[Recording]]:
        if kind == "time":
            return divide_in_time(members, TEST_SHARE, window, self.fold)
        names = groups(members, kind)
        named = self._named() & set(names) if kind == named_kind else set()
        return divide_by_group(members, kind, named or held_out(names, TEST_SHARE, self.fold))


def by_label(recordings: Iterable[Recording]) -> dict[str, list[Recording]]:
    classes = defaultdict(list)
    for recording in recordings:
        classes[recording.label].append(recording)
    return dict(classes)


def groups(recordings: Sequence[Recording], kind: str) -> list[str]:
    """The distinct bearings, conditions or recordings; none if any recording does not state its own."""
    names = [_GROUPS[kind](recording) for recording in recordings]
    return [] if None in names else sorted(set(map(str, names)))


def held_out(names: list[str], share: float, fold: int) -> set[str]:
    """About `share` of the names: the last ones in fold 0, those before them in fold 1, and so on."""
    count = max(1, round(share * len(names)))
    return {names[(-1 - fold * count - index) % len(names)] for index in range(count)}


def divide_by_group(
    recordings: Sequence[Recording], kind: str, held: set[str]
) -> tuple[list[Recording], list[Recording]]:
    kept = [recording for recording in recordings if _GROUPS[kind](recording) not in held]
    return kept, [recording for recording in recordings if _GROUPS[kind](recording) in held]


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
