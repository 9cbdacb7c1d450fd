"""Finds one signal stored under two names, which would otherwise be trained and tested on."""

import logging
from collections.abc import Sequence

import numpy as np

from fd.errors import InputError
from fd.signals.recording import Recording

log = logging.getLogger(__name__)

_SAME = 0.999  # correlation; rounding to 16 bits or three decimals stays above it, a second take far below
_MARGIN = 256  # samples at either end, which a change of rate disturbs
_PROBE = 256
_BLOCK = 1 << 16


def distinct(recordings: Sequence[Recording]) -> list[Recording]:
    """Each signal once, in any scale or offset. Of a recording and its beginning, the longer is kept."""
    kept: list[Recording] = []
    probes = np.zeros((len(recordings), _PROBE), np.float32)
    for recording in sorted(recordings, key=len, reverse=True):
        probe = _shape(recording.samples[_MARGIN : _MARGIN + _PROBE + 1])
        if len(probe) == _PROBE:
            alike = np.flatnonzero(np.abs(probes[: len(kept)] @ probe) > 0.95)
            if original := next((kept[i] for i in alike if _same(kept[i].samples, recording.samples)), None):
                _report(original, recording)
                continue
            probes[len(kept)] = probe
        kept.append(recording)
    originals = set(kept)
    return [recording for recording in recordings if recording in originals]


def _shape(samples: np.ndarray) -> np.ndarray:
    """The differences, at unit length. They mute the shaft's tone, which different recordings share."""
    steps = np.diff(samples.astype(np.float64))
    if not steps.any():
        steps += 1  # silence matches silence
    return (steps / np.linalg.norm(steps)).astype(np.float32)


def _same(longer: np.ndarray, shorter: np.ndarray) -> bool:
    inside = range(_MARGIN, max(len(shorter) - _MARGIN, _MARGIN + _PROBE))
    blocks = (slice(start, min(start + _BLOCK, inside.stop) + 1) for start in inside[::_BLOCK])
    return all(abs(_shape(longer[block]) @ _shape(shorter[block])) > _SAME for block in blocks)


def _report(original: Recording, copy: Recording) -> None:
    if original.label != copy.label:
        raise InputError(
            f"{original.name} ({original.label}) and {copy.name} ({copy.label}) hold the same signal "
            "under different labels. Remove the wrong one."
        )
    log.warning("%s holds the same signal as %s and is left out.", copy.name, original.name)
