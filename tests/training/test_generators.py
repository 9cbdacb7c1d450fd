"""The waveform DDPM, what is drawn of each class, and starting from an earlier run's generator."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest
import soundfile
import torch

from fd.augment.saved import load_generator
from fd.errors import InputError
from fd.training.generating import draw_from_run
from fd.training.job import Job
from fd.training.run import open_data
from tests.augment.test_takes import FS, faulty, healthy, line_hz

WAVE = ("augment=ddpm_wave", "augment.sampler_steps=2")
RECORDINGS = [healthy(1000), healthy(1500), faulty(1500)]


@pytest.fixture
def generate(compose, tmp_path):
    def generate(run, recordings, **keys):
        config = compose("model=cnn", "split=time", f"cache_dir='{tmp_path / 'cache'}'")
        config |= {"count": 8, "rpm": None, "seconds": None, "trust": []} | keys
        job = Job(config, tmp_path / "drawn")
        draw_from_run(run, config, open_data(config, job, recordings), job)
        return job.folder

    return generate


def test_a_generated_faults_lines_lie_at_the_speed_asked_for(train, generate):
    run, metrics = train(
        *WAVE, "augment.steps=250", "augment.sampler_steps=8", "split=time", recordings=RECORDINGS
    )
    quality = metrics["quality"]
    assert quality["envelope_gap"] < 0.5 * quality["control_envelope_gap"]
    assert quality["copying"] < 0.9
    folder = generate(run, RECORDINGS, rpm=[700, 1000, 2400], count=9)
    rows = list(csv.DictReader((folder / "signals" / "manifest.csv").open()))
    assert len(rows) == 18 and (folder / "signals.png").is_file()
    for rpm in (700, 1000, 2400):
        paths = [row["path"] for row in rows if (row["label"], float(row["rpm"])) == ("outer", rpm)]
        signals, rates = zip(*(soundfile.read(folder / "signals" / path) for path in paths), strict=True)
        assert np.shape(signals) == (3, FS) and set(rates) == {FS}
        assert line_hz(np.array(signals)) == pytest.approx(3.6 * rpm / 60, abs=1)
    assert json.loads((folder / "quality.json").read_text())["control_real_vs_generated"] > 0


def test_one_waveform_generator_serves_every_input_and_model(train):
    pipelines = [["input=sdp"], ["input=stft"], ["input=raw"], ["input=wavelet_packet", "model=svm"]]
    runs = [train(*WAVE, *own)[1] for own in pipelines]
    assert [own["seconds"]["generator"] > 0 for own in runs] == [True, False, False, False]
    assert [own["seconds"]["sampling"] > 0 for own in runs] == [True, False, False, False]
    assert all(set(own["counts"]["generated"].values()) == {12} for own in runs)


def test_it_plays_the_training_part_alone(train):
    """The last quarter of each recording is the test part."""
    changed = [
        replace(own, samples=np.r_[own.samples[:-2000], own.samples[-2000:][::-1]]) for own in RECORDINGS
    ]
    runs = [train(*WAVE, "split=time", "cache_gb=0", recordings=own)[0] for own in (RECORDINGS, changed)]
    first, second = ((own / "model" / "weights.safetensors").read_bytes() for own in runs)
    assert first == second


@pytest.mark.parametrize(
    ("overrides", "real", "generated"),
    [
        (["augment.ratio=1"], [48, 24], [24, 24]),
        (["augment.ratio=1", "augment.learn_healthy=false"], [48, 24], [0, 24]),
        (["augment.ratio=1", "augment.keep_real=false"], [0, 0], [24, 24]),
        (["augment.ratio=balance"], [48, 24], [24, 48]),
        (["augment=oversample", "augment.ratio=balance"], [48, 24], [0, 24]),
    ],
)
def test_a_generator_draws_healthy_windows_too(overrides, real, generated, train):
    counts = train(*overrides, "model=bp", "data.train_windows={normal:48,fault:24}", recordings=RECORDINGS)[
        1
    ]["counts"]
    assert (list(counts["real"].values()), list(counts["generated"].values())) == (real, generated)


def weights(run):
    return torch.cat(
        [own.flatten() for own in load_generator(run / "generator" / "0").generator.parameters()]
    )


@pytest.mark.parametrize("name", ["ddpm", "ddpm_wave", "vae"])
def test_a_runs_generator_is_reused_or_trained_further(name, train):
    base = (f"augment={name}", "model=bp")
    first, _ = train(*base)
    start = (*base, f"augment.init_from='{first}'", "seed=1")
    reused, metrics = train(*start, "augment.steps=0")
    assert metrics["seconds"]["generator"] == 0 and torch.equal(weights(reused), weights(first))
    tuned, fresh = (weights(train(*own, "augment.lr=1e-4")[0]) for own in (start, (*base, "seed=1")))
    assert not torch.equal(tuned, weights(first))
    if name == "vae":  # a DDPM's averaged weights are among its parameters
        assert (tuned - weights(first)).abs().max() < 1e-3 < (fresh - weights(first)).abs().max()
    other = train(*start, recordings=RECORDINGS)[0]
    assert load_generator(other / "generator" / "0").classes == ("normal", "outer")


def test_a_generator_that_does_not_fit_is_refused(train, compose, tmp_path):
    first, _ = train("model=bp", recordings=RECORDINGS)
    start = f"augment.init_from='{first}'"
    for overrides, message in [
        ([start, "augment=vae"], "Use augment=ddpm"),
        ([start, "input.size=16"], "Use that run's input"),
        ([start, "augment.steps=0"], "has not learnt inner"),
        ([start, "augment=smote"], "trains no generator"),
        ([f"augment.init_from='{tmp_path}'"], "no generator there"),
        (["augment.steps=0"], "would learn nothing"),
    ]:
        with pytest.raises(InputError, match=message):
            train(*overrides)


def test_naming_a_run_or_a_ratio_brings_a_generator_that_fits(train, compose):
    run, _ = train(*WAVE, "model=bp")
    assert compose("model=cnn", f"augment.init_from='{run}'")["augment"]["name"] == "ddpm_wave"
    assert compose("input=raw", "augment.ratio=1")["augment"]["name"] == "ddpm_wave"
    assert compose("input=stft", "augment.ratio=1")["augment"]["name"] == "ddpm"
