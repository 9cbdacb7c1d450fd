import numpy as np
import pytest
from scipy.signal import resample_poly

import fd
from fd.data.readers import read_recording
from fd.diagnosis.survey import Survey
from fd.signals.catalogue import CATALOGUE

MACHINE = {"fs": 12000, "rpm": 1500, "bearing": "6205"}
TIME = np.arange(48000) / 12000
NOISE = np.random.default_rng(0).standard_normal(48000)
NONSENSE = {
    "white noise": NOISE,
    "a short burst of noise": NOISE[:15000],
    "uniform noise": np.random.default_rng(0).random(48000),
    "a converter's last bit": np.round(0.4 * NOISE),
    "mains hum": 5 * np.sin(2 * np.pi * 50 * TIME) + np.sin(2 * np.pi * 150 * TIME) + NOISE,
    "a tone": np.sin(2 * np.pi * 1000 * TIME),
    "a tone at the outer race's frequency": np.sin(2 * np.pi * 89.6 * TIME),
    "a tone in 8 bits": np.round(100 * np.sin(2 * np.pi * 3301.7 * TIME)),
    "a tone in noise": np.sin(2 * np.pi * 3300 * TIME) + 0.2 * NOISE,
}


@pytest.mark.parametrize("name", NONSENSE)
def test_no_model_calls_noise_or_a_tone_a_fault(name, stubborn):
    for model in (stubborn(), stubborn(knows_rig=False), stubborn(input_name="order")):
        diagnosis = fd.diagnose(NONSENSE[name], model, **MACHINE)
        assert diagnosis.verdict == "uncertain" and diagnosis.reasons
        assert set(diagnosis.probabilities.values()) == {1 / 3}
    assert not fd.diagnose(NONSENSE[name], **MACHINE).is_fault


def test_silence_is_refused_as_a_flat_channel():
    with pytest.raises(fd.InputError, match="flat"):
        fd.diagnose(np.zeros(48000), **MACHINE)


def test_each_guard_gives_its_own_reason(vibration, stubborn):
    fault = vibration("outer")
    cases = [
        ("clipped", np.clip(fault, -2, 2), {}),
        ("clipped", np.minimum(fault, 2), {}),
        ("drifts", vibration("outer", drift=0.1), {}),
        ("drifts", vibration("outer", drift=0.1), {"rpm": None}),
        ("too low", resample_poly(fault, 1, 2), {"fs": 6000}),
        ("stopped", fault, {"rpm": 0}),
        ("stopped", 1e-4 * NOISE, {}),
        ("starts or stops", np.concatenate([fault, 1e-3 * NOISE]), {}),
        ("unlike", vibration("outer", rig=1.25), {}),
    ]
    for cause, samples, stated in cases:
        diagnosis = fd.diagnose(samples, stubborn(), **MACHINE | stated)
        assert diagnosis.verdict == "uncertain"
        assert cause in diagnosis.reasons[0]


def test_ordinary_recordings_pass_the_guards(vibration, stubborn):
    fault = vibration("outer")
    cases = [
        (fault, {}),
        (np.round(300 * fault).astype(np.int16), {}),
        (np.clip(fault, -5, 5), {}),
        (vibration("outer", drift=0.015), {}),
        (vibration("outer", rpm=1100), {"rpm": 1100}),
        (resample_poly(fault, 147, 40), {"fs": 44100}),
        (fault[:2048], {}),
    ]
    verdicts = [fd.diagnose(samples, stubborn(), **MACHINE | stated).verdict for samples, stated in cases]
    assert verdicts == ["outer"] * len(cases)


def test_a_steady_real_machine_with_few_lines_does_not_seem_to_drift(real_data):
    for path in sorted((real_data / "uestc").glob("*/800rpm.mat")):
        assert Survey(read_recording(path, 20000)).steady.speed_change < 0.035


def test_an_order_model_travels_only_with_the_other_machines_speed_and_bearing(vibration, stubborn):
    model = stubborn(input_name="order", orders=CATALOGUE["6205"].orders)
    elsewhere = vibration("outer", rig=1.25)
    assert fd.diagnose(elsewhere, model, **MACHINE).verdict == "outer"
    assert "--bearing" in fd.diagnose(elsewhere, model, fs=12000, rpm=1500).reasons[0]
    assert "--rpm" in fd.diagnose(elsewhere, model, fs=12000, bearing="6205").reasons[0]
    at_home = fd.diagnose(vibration("outer"), model, fs=12000)
    assert at_home.verdict == "outer" and at_home.evidence.rpm == pytest.approx(1500, rel=0.003)
    assert "bearing is taken" in at_home.notes[0] and "speed is taken" in at_home.notes[1]


def test_normal_is_withheld_when_a_faults_lines_stand_out(vibration, stubborn):
    model = stubborn((0.98, 0.01, 0.01))
    assert fd.diagnose(vibration(), model, **MACHINE).summary == "no bearing-fault pattern found"
    assert "inner-race" in fd.diagnose(vibration("inner"), model, **MACHINE).reasons[0]


def test_a_split_vote_is_uncertain_unless_both_faults_show(vibration, stubborn):
    model = stubborn((0.2, 0.35, 0.45))
    assert "cannot decide" in fd.diagnose(vibration(), model, **MACHINE).reasons[0]
    assert fd.diagnose(vibration("inner", "outer"), model, **MACHINE).further_faults == ["inner"]


@pytest.mark.parametrize("fs", [1, 300, 12000, 1e7])
@pytest.mark.parametrize("rpm", [None, 1, 1500, 200_000])
def test_absurd_rates_and_speeds_end_in_a_status(fs, rpm, vibration, stubborn):
    for model in (None, stubborn()):
        diagnosis = fd.diagnose(vibration(seconds=0.5), model, fs=fs, rpm=rpm, bearing="6205", unit="g")
        assert (
            np.isfinite(diagnosis.curves.envelope_db).all() and np.isfinite(diagnosis.curves.velocity).all()
        )
        assert diagnosis.status and diagnosis.findings
