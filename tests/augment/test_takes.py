from collections import Counter
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from scipy.signal import hilbert

from fd.augment.takes import Takes
from fd.augment.transpose import Transpose
from fd.augment.waveform import Material
from fd.errors import InputError
from fd.signals.recording import Recording

FS = 12000


def healthy(rpm, level=1.0, hum_hz=None, **more):
    rng, time = np.random.default_rng(rpm), np.arange(2 * FS) / FS
    samples = level * rng.standard_normal(len(time)) + (
        3 * level * np.sin(2 * np.pi * hum_hz * time) if hum_hz else 0
    )
    return Recording(samples.astype("f"), FS, "normal", f"normal{rpm}", rpm=rpm, **more)


def faulty(rpm, order=3.6, seconds=1.0, **more):
    rng, time = np.random.default_rng(0), np.arange(int(seconds * FS)) / FS
    since = time % (60 / rpm / order)
    samples = rng.standard_normal(len(time)) + 30 * np.exp(-1500 * since) * np.sin(2 * np.pi * 3000 * since)
    return Recording(samples.astype("f"), FS, "outer", f"outer{rpm}", rpm=rpm, **more)


def line_hz(signals):
    """The first strong line of their envelope spectrum."""
    envelopes = abs(hilbert(signals))
    lines = abs(np.fft.rfft(envelopes - envelopes.mean(axis=1, keepdims=True), FS)).mean(axis=0)[:400]
    first = np.argmax(lines > 0.6 * lines.max())
    return first + np.argmax(lines[first : first + 8])


def clips(recordings, label="outer", speeds=None, count=12):
    return list(islice(Takes(recordings).clips(label, speeds, np.random.default_rng(0)), count))


def test_a_fault_fills_the_conditions_that_only_health_has():
    drawn = clips([healthy(900), healthy(1500), healthy(1510), healthy(2100), faulty(1505)])
    assert Counter(clip.rpm for clip in drawn) == {900: 4, 1505: 4, 2100: 4}
    assert all((clip.background is None) == (clip.rpm == 1505) for clip in drawn)
    assert all(clip.background.recording.rpm == clip.rpm for clip in drawn if clip.background)


def test_a_load_is_a_condition_even_without_speeds():
    recordings = [healthy(1, condition="idle"), healthy(2, condition="full"), faulty(1500, condition="full")]
    drawn = clips([replace(own, rpm=None) for own in recordings])
    rng = np.random.default_rng(0)
    assert Counter(clip.recording(rng.standard_normal(999), rng).condition for clip in drawn) == {
        "idle": 6,
        "full": 6,
    }
    assert {clip.factor for clip in drawn} == {1}


def test_a_moved_fault_takes_on_the_level_and_the_hum_of_the_other_speed():
    recordings, rng = [healthy(1500), healthy(900, 0.1, hum_hz=1000), faulty(1500)], np.random.default_rng(0)
    made = [
        clip.recording(rng.standard_normal(FS), rng).samples
        for clip in clips(recordings, speeds=[900], count=60)
    ]
    assert np.median(np.std(made, axis=1)) / recordings[2].samples.std() == pytest.approx(0.115, rel=0.25)
    assert abs(np.fft.rfft(made)).mean(axis=0).argmax() == 1000


def test_speeds_that_cannot_be_played_are_refused():
    with pytest.raises(InputError, match="give its own"):
        clips([replace(faulty(1500), rpm=None)], speeds=[900])
    with pytest.raises(InputError, match="factor of 10"):
        clips([faulty(1500)], speeds=[90000])


def test_transposed_faults_have_their_lines_at_each_speeds_frequency():
    material = Material([healthy(1000), healthy(2000), faulty(1500, seconds=0.5)], [], lambda _: 4096)
    batches = list(Transpose(windows=200, speed=0, noisy_share=0)(material, np.random.default_rng(0)))
    for rpm in (1000, 1500, 2000):
        own = [batch.samples for batch in batches if (batch.label, batch.machine.rpm) == ("outer", rpm)]
        assert line_hz(np.concatenate(own)) == pytest.approx(3.6 * rpm / 60, abs=1.5)
