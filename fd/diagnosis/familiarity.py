"""Tells whether a signal resembles those that a model was trained on.

A machine and its sensor have resonances that stay put when speed, load or even the bearing changes. The
signature is the log spectrum less its broad trend, which leaves those resonances; two signatures are compared
by their correlation, so the unit does not matter.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d

from fd.diagnosis.spectrum import average_spectrum
from fd.signals.recording import Recording
from fd.thinning import evenly

_FRAME = 1024
_SHARE_OF_BAND = 0.9  # stops short of the edge of the filter that every recording passed
_LOWEST_BIN = 8  # below it every machine's spectrum rises alike, with its shaft's harmonics
_RECORDINGS_PER_CLASS = 64
_LEAST_RESEMBLANCE = 0.42
_ONE_SPEED = 1.06  # an induction motor slows by a few percent under load


def profile(recordings: Sequence[Recording]) -> dict[str, Any]:
    """What a model keeps of its training recordings, which are at its rate. Bounded in size and time."""
    import torch

    from fd.data.splits import by_label

    classes = [
        evenly(members, _RECORDINGS_PER_CLASS)
        for members in by_label(recording for recording in recordings if len(recording) >= _FRAME).values()
    ]
    if not classes:
        return {}
    first, speeds = classes[0][0], [recording.rpm or 0.0 for recording in recordings]
    kept = {"fs_hz": torch.tensor(first.fs_hz), "rpm": torch.tensor([min(speeds), max(speeds)])}
    bins = int(_SHARE_OF_BAND * len(average_spectrum(first.channel(0), _FRAME).hz))
    for channel in range(len(first.by_channel)):
        heard = [[recording.channel(channel) for recording in members] for members in classes]
        signatures = [np.stack([_signature(own, first.fs_hz, bins) for own in members]) for members in heard]
        among_peers = np.concatenate(list(map(_among_peers, heard, signatures, strict=True)))
        # Training recordings that hardly resemble each other, as from a whole fleet, ask less of a new one.
        limit = min(_LEAST_RESEMBLANCE, 0.9 * np.quantile(among_peers, 0.1))
        kept[f"signatures{channel or ''}"] = torch.from_numpy(np.concatenate(signatures)).float()
        kept[f"limit{channel or ''}"] = torch.tensor(limit)
    return kept


def resemblance(profile: dict[str, Any], recording: Recording) -> tuple[float, float] | None:
    """A recording's correlation with the nearest training recording, and the least that is expected.

    Of several channels, that of the one that falls shortest. None if the model saw no real signal.
    """
    if "fs_hz" not in profile:
        return None
    each = []
    for channel, own in enumerate(recording.by_channel):
        signatures = profile[f"signatures{channel or ''}"].numpy()
        signature = _signature(own, float(profile["fs_hz"]), signatures.shape[1])
        each.append((float((signatures @ signature).max()), float(profile[f"limit{channel or ''}"])))
    return min(each, key=lambda pair: pair[0] - pair[1])


def usual_speed(profile: dict[str, Any]) -> float | None:
    """The training machine's speed in rpm, if it only ever ran at one."""
    lowest, highest = profile["rpm"].tolist() if "rpm" in profile else (0, 0)
    return (lowest + highest) / 2 if 0 < highest <= _ONE_SPEED * lowest else None


def _signature(recording: Recording, fs_hz: float, bins: int) -> np.ndarray:
    """`(bins,)`, with zero mean and unit length, at the frequencies that a frame has at `fs_hz`."""
    length = max(2, round(_FRAME * recording.fs_hz / fs_hz))
    spectrum = average_spectrum(replace(recording, bandwidth_hz=recording.fs_hz / 2), length)
    level = np.interp(np.arange(bins) * fs_hz / _FRAME, spectrum.hz, np.log(spectrum.power + 1e-300))
    level[:_LOWEST_BIN] = level[_LOWEST_BIN]
    detail = gaussian_filter1d(level, 1) - gaussian_filter1d(level, 15)
    detail = np.tanh(detail / (detail.std() or 1.0))  # so that one strong tone cannot make a match
    detail -= detail.mean()
    return detail / (np.linalg.norm(detail) or 1.0)


def _among_peers(members: Sequence[Recording], signatures: np.ndarray) -> np.ndarray:
    """How well one class's recordings resemble those of another bearing, condition or file in it."""
    for kind in ("bearing_id", "condition", "name"):
        group = np.array([str(getattr(recording, kind)) for recording in members])
        if len(set(group)) > 1:
            return np.where(group[:, None] != group, signatures @ signatures.T, -1).max(axis=1)
    longest = max(members, key=len)
    half = max(_FRAME, len(longest) // 2)
    ends = longest.piece(0, half), longest.piece(len(longest) - half, len(longest))
    return np.array([np.dot(*(_signature(end, end.fs_hz, signatures.shape[1]) for end in ends))])
