"""Everything that is measured on a recording without a model, each thing once and in bounded time."""

from dataclasses import dataclass, replace
from functools import cached_property

from fd.diagnosis.drift import speed_drift
from fd.diagnosis.evidence import Envelope, FaultLines, average_envelope, fault_lines
from fd.diagnosis.indicators import Indicators, measure
from fd.diagnosis.peaks import Peak, envelope_peaks, vibration_peaks
from fd.diagnosis.spectrum import Spectrum, average_spectrum
from fd.signals.recording import Recording
from fd.signals.speed import refine_speed

_TYPICAL_RPM = 1500.0  # only sets the length of stretches and the range of frequencies
_FRAME_REVOLUTIONS = 30
_LEAST_PER_REVOLUTION = 64  # samples
_LEAST_REVOLUTIONS = 10


@dataclass(frozen=True, eq=False)
class Survey:
    recording: Recording  # its speed, if stated, is refined from the signal

    @classmethod
    def of(cls, recording: Recording) -> "Survey":
        return cls(refine_speed(recording) if _follows_shaft(recording) else recording)

    @cached_property
    def _turning(self) -> Recording:
        """The recording, with a stand-in for a speed that is unknown or of no use."""
        if _follows_shaft(self.recording):
            return self.recording
        rpm = min(_TYPICAL_RPM, 60 * self.recording.fs_hz / _LEAST_PER_REVOLUTION)
        return replace(self.recording, rpm=rpm, orders=None)

    @cached_property
    def spectrum(self) -> Spectrum:
        assert self._turning.rpm is not None
        seconds = max(1.0, _FRAME_REVOLUTIONS * 60 / self._turning.rpm)
        return average_spectrum(self.recording, round(seconds * self.recording.fs_hz))

    @cached_property
    def envelope(self) -> Envelope:
        return average_envelope(self._turning)

    @cached_property
    def drift(self) -> float:
        return speed_drift(self._turning)

    @cached_property
    def indicators(self) -> Indicators:
        return measure(self.recording, self.spectrum)

    @cached_property
    def faults(self) -> tuple[FaultLines, ...]:
        """Empty unless speed and bearing are known."""
        return fault_lines(self.envelope, self.recording) if self._turning.orders else ()

    @cached_property
    def other_peaks(self) -> tuple[Peak, ...]:
        return (
            *vibration_peaks(self.spectrum, self.recording, self.faults),
            *envelope_peaks(self.envelope, self.recording, self.faults),
        )


def _follows_shaft(recording: Recording) -> bool:
    """Whether the speed is known, and there are enough revolutions with enough samples in each."""
    if not recording.rpm:
        return False
    per_revolution = recording.fs_hz * 60 / recording.rpm
    return _LEAST_PER_REVOLUTION <= per_revolution <= len(recording) / _LEAST_REVOLUTIONS
