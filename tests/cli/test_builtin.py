from dataclasses import astuple

import numpy as np
import pytest

import fd
from fd.cli.builtin import rebuild
from fd.data.mfpt import Mfpt
from fd.data.simulated import Simulated
from fd.diagnosis.opening import BUILT_IN
from fd.models.saved import load_model
from fd.signals.recording import Recording
from fd.signals.scenes import any_machine


@pytest.fixture(scope="module")
def model():
    return load_model(BUILT_IN)


def verdict(model, recording):
    return model.classes[model.pool(model.predict(model.prepare(recording))).argmax()]


def test_the_shipped_model_is_small_and_names_a_rig_that_it_never_saw(model):
    assert sum(path.stat().st_size for path in BUILT_IN.iterdir()) < 1e6
    recordings = Simulated(
        fs=25600, rpm=1470, bearing="NU330RCM", speeds=[1], bearings=2, healthy_seconds=3
    ).load()
    assert [verdict(model, recording) for recording in recordings] == [r.label for r in recordings]


def test_it_names_both_mfpt_faults(model, real_data):
    faults = [recording for recording in Mfpt(root=real_data).load() if recording.label != "normal"]
    assert [verdict(model, recording) for recording in faults] == [r.label for r in faults]


@pytest.mark.parametrize("seed", range(8))
def test_noise_silence_and_tones_are_never_a_fault(model, seed):
    rng = np.random.default_rng(seed)
    machine = any_machine(rng)
    turns = np.arange(0, 70, machine.rpm / 60 / machine.fs_hz)
    tones = [np.sin(2 * np.pi * order * turns) for order in (machine.orders.bpfo, rng.uniform(1, 35))]
    rounded = [np.rint(scale * tone) for tone in tones for scale in (100, 30000)]
    for samples in (rng.standard_normal(len(turns)), 0 * turns, *tones):
        recording = Recording(
            samples.astype(np.float32), machine.fs_hz, rpm=machine.rpm, orders=machine.orders
        )
        assert verdict(model, recording) == "normal"
    # A tone's rounding errors do repeat like impacts, so for those it is a guard that answers.
    for samples in rounded:
        diagnosis = fd.diagnose(samples, fs=machine.fs_hz, rpm=machine.rpm, orders=astuple(machine.orders))
        assert diagnosis.verdict == "uncertain" and len(set(diagnosis.probabilities.values())) == 1


def test_a_rebuild_replaces_the_folder_with_a_model_like_the_shipped_one(model, tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "model.json").write_text("{}")
    rebuild(tmp_path / "model", ["waveform.scenes=8", "trainer.max_steps=2", f"cache_dir={tmp_path}"])
    rebuilt = load_model(tmp_path / "model")
    assert rebuilt.fs_hz is None
    assert not list(tmp_path.glob("entries/*/checkpoint*"))
    assert rebuilt.temperature is not None
    for key in ("classes", "input_settings", "model_settings"):
        assert getattr(rebuilt, key) == getattr(model, key)
