import re

import numpy as np
import pytest

import fd
from fd.diagnosis import verdict
from fd.diagnosis.opening import BUILT_IN
from fd.signals.catalogue import CATALOGUE
from fd.signals.recording import Recording

MACHINE = {"fs": 12000, "rpm": 1500, "bearing": "6205"}
ORDERS = CATALOGUE["6205"].orders


def standing(diagnosis):
    return set(diagnosis.evidence.standing)


@pytest.mark.parametrize("fault", ["inner", "outer", "ball"])
def test_a_fault_is_named_and_only_its_lines_stand_out(fault, vibration):
    diagnosis = fd.diagnose(vibration(fault), **MACHINE | {"rpm": 1560})
    assert diagnosis.verdict == fault and standing(diagnosis) == {fault}
    assert diagnosis.evidence.rpm == pytest.approx(1500, rel=0.003)
    assert diagnosis.evidence.faults[0].hz == pytest.approx(25 * ORDERS.impact(fault), rel=0.01)
    assert not [peak for peak in diagnosis.evidence.other_peaks if peak.spectrum == "envelope"]


def test_two_faults_are_both_shown(vibration):
    diagnosis = fd.diagnose(vibration("inner", "outer"), **MACHINE)
    assert {diagnosis.verdict, *diagnosis.further_faults} == standing(diagnosis) == {"inner", "outer"}
    assert "inner-race" in diagnosis.summary and "outer-race" in diagnosis.summary


def test_a_strong_faults_echoes_are_no_second_fault(real_data):
    for file in ("169.mat", "234.mat", "185.mat"):
        [diagnosis] = fd.diagnose_file(real_data / "cwru" / file, fs=12000, bearing="6205", channel="DE")
        assert diagnosis.further_faults == []


def test_the_probabilities_are_the_models_own(vibration):
    samples, model = vibration("inner", strength=0.3, seconds=2 * 64 / 25), fd.load_model(BUILT_IN)
    pooled = model.pool(model.predict(model.prepare(Recording(samples, 12000, rpm=1500, orders=ORDERS))))
    assert list(fd.diagnose(samples, **MACHINE).probabilities.values()) == pytest.approx(pooled, abs=1e-6)


@pytest.mark.parametrize("scale", [1e-9, 9.81, 3e9])
def test_unit_and_offset_change_no_verdict(scale, vibration):
    samples = vibration("inner", strength=0.5)
    first, second = (fd.diagnose(each, **MACHINE) for each in (samples, scale * (samples + 40.0)))
    assert first.verdict == second.verdict == "inner"
    assert first.probabilities == pytest.approx(second.probabilities, abs=0.01)


@pytest.mark.parametrize(
    ("unit", "mm_s"),
    [("g", 9806.65 / (200 * np.pi)), ("m/s²", 1000 / (200 * np.pi)), ("mm/s", 1), ("V", None)],
)
def test_the_indicators_of_a_sine(unit, mm_s):
    sine = 7 + np.sqrt(2) * np.sin(2 * np.pi * 100 * np.arange(48000) / 12000)
    measured = fd.diagnose(sine, unit=unit, **MACHINE).evidence.indicators
    assert (measured.rms, measured.kurtosis, measured.crest_factor) == pytest.approx(
        (1, 1.5, 2**0.5), rel=1e-4
    )
    assert measured.velocity_rms_mm_s == (mm_s and pytest.approx(mm_s, rel=0.01))


@pytest.mark.parametrize(("order", "cause"), [(1, "unbalance"), (2, "misalignment"), (7.3, "None")])
def test_a_strong_tone_stands_beside_a_normal_verdict(order, cause, vibration):
    tone = 6 * np.sin(2 * np.pi * 24.2 * order * np.arange(48000) / 12000)
    diagnosis = fd.diagnose(vibration(rpm=1452) + tone, **MACHINE | {"rpm": 1452})
    peak = diagnosis.evidence.other_peaks[0]
    assert diagnosis.verdict == "normal" and not standing(diagnosis)
    assert peak.order == pytest.approx(order, rel=0.005) and str(peak.usual_cause) == cause


def test_without_a_bearing_the_rate_of_the_impacts_is_still_given(vibration, stubborn):
    diagnosis = fd.diagnose(vibration("outer"), stubborn(), fs=12000)
    pulses = [peak.hz for peak in diagnosis.evidence.other_peaks if peak.spectrum == "envelope"]
    assert pulses == [pytest.approx(25 * ORDERS.bpfo, rel=0.01)]
    assert not diagnosis.calibrated and not diagnosis.evidence.faults


def test_a_fault_in_the_last_part_of_a_long_recording_is_not_averaged_away(vibration, monkeypatch):
    monkeypatch.setattr(verdict, "_BLOCK", 200_000)
    samples = np.concatenate([vibration(seconds=54), vibration("outer", seconds=6, strength=0.6)])
    diagnosis = fd.diagnose(samples, **MACHINE)
    assert diagnosis.verdict != "normal" and "outer" in diagnosis.summary + "".join(diagnosis.reasons)
    likeliest = np.array(list(diagnosis.probabilities))[diagnosis.curves.timeline.argmax(axis=1)]
    assert (likeliest[0], likeliest[-1]) == ("normal", "outer")


def test_a_one_second_snapshot_is_enough(vibration):
    assert [fd.diagnose(vibration(*faults, seconds=1), **MACHINE).verdict for faults in ([], ["inner"])] == [
        "normal",
        "inner",
    ]


def test_what_is_missing_is_named(vibration):
    assert re.search("--rpm.*--bearing", fd.diagnose(vibration(), fs=12000).reasons[0])
    assert "too short" in fd.diagnose(vibration(seconds=0.2), **MACHINE).reasons[0]
    with pytest.raises(fd.InputError, match="one channel"):
        fd.diagnose(np.ones((2, 48000)), **MACHINE)


@pytest.mark.parametrize("fault", ["inner", "outer"])
def test_the_built_in_model_names_the_mfpt_faults(fault, real_data):
    [diagnosis] = fd.diagnose_file(
        real_data / "mfpt" / f"{fault.title()}RaceFault_vload_1.mat", bearing="MFPT"
    )
    assert diagnosis.verdict == fault and standing(diagnosis) == {fault}


@pytest.mark.parametrize("rpm", [800, 1000, 1200, 1400])
@pytest.mark.parametrize("state", ["normal", "inner", "outer"])
def test_the_built_in_model_names_the_uestc_races_beside_whole_orders(state, rpm, real_data):
    path = real_data / "uestc" / state / f"{rpm}rpm.mat"
    [diagnosis] = fd.diagnose_file(path, fs=20000, rpm=rpm, orders=[4.93, 3.07, 2.034, 0.384])
    assert diagnosis.verdict == state
