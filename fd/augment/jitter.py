"""Real windows as they might also have been recorded: shifted, at another speed and gain, and in noise."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from fd.augment.waveform import Material, Waveform
from fd.data.splits import by_label
from fd.errors import InputError, require_count, require_number
from fd.signals.noise import add_noise
from fd.signals.recording import Recording
from fd.signals.windows import Batch

_GROUP = 16  # windows that share a recording and a speed
_MARGIN = 64  # samples at each end, which take the FFT's wrap-around


@dataclass(frozen=True)
class Jitter(Waveform):
    windows: int = 1000  # added to each class
    speed: float = 0.03  # the largest change, as a share
    gain_db: float = 3.0  # a standard deviation
    snr_db: Sequence[float] = (10.0, 30.0)
    noisy_share: float = 0.5

    def __post_init__(self) -> None:
        require_count("waveform.windows", self.windows)
        for key in ("speed", "gain_db", "noisy_share"):
            require_number(f"waveform.{key}", getattr(self, key), least=0)
        if self.speed > 0.5 or np.shape(self.snr_db) != (2,):
            raise InputError(
                "waveform.speed is a share of at most 0.5, and waveform.snr_db a range [LOW,HIGH]."
            )

    def __call__(self, material: Material, rng: np.random.Generator) -> Iterator[Batch]:
        usable = (own for own in material.recordings if len(own) >= material.window(own.machine))
        for members in by_label(usable).values():
            seconds = np.array([recording.seconds for recording in members])
            for first in range(0, self.windows, _GROUP):
                recording = members[rng.choice(len(members), p=seconds / seconds.sum())]
                yield self._group(recording, material, min(_GROUP, self.windows - first), rng)

    def _group(self, recording: Recording, material: Material, count: int, rng: np.random.Generator) -> Batch:
        factor = 1 + rng.uniform(-self.speed, self.speed)
        machine = replace(recording.machine, rpm=recording.rpm and recording.rpm * factor)
        length = material.window(machine)
        size = next_fast_len(length + 2 * _MARGIN, real=True)
        starts = rng.integers(max(1, len(recording) - round(length * factor) + 1), size=count)
        last = len(recording) - 1
        positions = last - abs(last - abs(starts[:, None] - _MARGIN + np.arange(round(size * factor))))
        rows = [
            self._played(own, own.samples[positions] - own.samples[starts, None], factor, size, rng)
            for own in recording.by_channel
        ]
        gains = self.gains(count, length, rng)[:, None]
        windows = np.stack(rows, axis=1)[..., _MARGIN : _MARGIN + length] * gains
        windows = windows.reshape(count, *recording.samples.shape[:-1], length)
        snr_db = np.where(
            rng.random(count) < self.noisy_share,
            rng.uniform(min(self.snr_db), max(self.snr_db), count),
            np.inf,
        )
        noisy = add_noise(windows.astype(np.float32), snr_db, rng)
        return Batch(noisy, machine, recording.label, recording.name, starts + recording.start)

    def _played(
        self, recording: Recording, windows: np.ndarray, factor: float, size: int, rng: np.random.Generator
    ) -> np.ndarray:
        # Reading `factor` times as many samples into the same FFT size plays them that much faster.
        spectra = rfft(windows)[:, : size // 2 + 1]
        spectra[:, 0] = 0
        spectra = self.reshape_spectra(spectra, factor, rng)
        if recording.bandwidth_hz:
            spectra[:, int(size * recording.bandwidth_hz / recording.fs_hz) + 1 :] = 0
        return irfft(spectra, size)

    def reshape_spectra(self, spectra: np.ndarray, factor: float, rng: np.random.Generator) -> np.ndarray:
        """`(windows, bins)` spectra, after a change of speed by `factor`."""
        return spectra

    def gains(self, count: int, length: int, rng: np.random.Generator) -> np.ndarray:
        return 10 ** (rng.normal(0, self.gain_db, (count, 1)) / 20)
