"""What each release stored must still open and answer alike. Add a folder for a release; never change one.

`stored/VERSION/` holds models and a generator trained for a few steps on simulated data, a simulated signal,
what the release answered for it, and whole run folders.
"""

import json
from pathlib import Path

import numpy as np
import pytest
import torch

from fd.augment.saved import load_generator
from fd.models.saved import load_model
from fd.signals.catalogue import CATALOGUE
from fd.signals.recording import Recording
from tests.diagnosis.machines import FS, Machine

STORED = Path(__file__).parent / "stored"


def model_answer(folder):
    samples = np.load(folder.parent / "signal.npy")
    model = load_model(folder)
    if model.channels:
        samples = np.stack([samples, samples[::-1]])
    return model.predict(model.prepare(Recording(samples, 12000, rpm=1797, orders=CATALOGUE["6205"].orders)))


@torch.no_grad()
def generator_answer(folder):
    cues = [torch.from_numpy(np.load(own)) for own in folder.glob("cues.npy")]  # for a generator of signal
    rng = torch.Generator().manual_seed(0)
    return load_generator(folder).generator.sample(torch.arange(2), rng, *cues).numpy()


@pytest.mark.parametrize(("kind", "answer"), [("model", model_answer), ("generator", generator_answer)])
def test_what_was_stored_answers_as_it_did(kind, answer):
    folders = [path.parent for path in STORED.rglob(f"{kind}.json") if (path.parent / "answer.npy").exists()]
    assert folders
    for folder in folders:
        np.testing.assert_allclose(
            answer(folder), np.load(folder / "answer.npy"), atol=5e-3, err_msg=str(folder)
        )


@pytest.mark.parametrize(
    "run", sorted(STORED.glob("*/run-*")), ids=lambda run: f"{run.parent.name}-{run.name}"
)
def test_a_stored_run_is_scored_again_and_drawn_from(run, cli, tmp_path):
    assert "has changed" not in cli("evaluate", f"run='{run}'", "report=false", "hydra.run.dir=again").stdout
    stored, again = (
        json.loads((folder / "metrics.json").read_text()) for folder in (run, tmp_path / "again")
    )
    assert (again["confusion"], again["found"]) == (stored["confusion"], stored["found"])
    cli("generate", f"run='{run}'", "count=2", "hydra.run.dir=drawn")
    assert np.load(tmp_path / "drawn" / "generated.npz")["images"].shape == (10, 1, 16, 16)


def test_an_order_model_of_the_first_release_gets_a_steady_and_refined_speed():
    model = load_model(STORED / "0.1.0" / "order_net-order")
    machine = Machine(ramp=0.2).knocks(3.585)
    prepared = model.prepare(Recording(machine.samples, FS, rpm=1560, orders=CATALOGUE["6205"].orders))
    assert model.input.layout == 1
    assert (prepared.rpm, prepared.speed_change) == pytest.approx((1480, 0.2), rel=0.003, abs=0.02)
