"""What each release stored must still open and answer alike. Add a folder for a release; never change one.

`stored/VERSION/` holds models and a generator trained for a few steps on simulated data, a simulated signal,
and what the release answered for it.
"""

from pathlib import Path

import numpy as np
import pytest
import torch

from fd.augment.saved import load_generator
from fd.models.saved import load_model
from fd.signals.bearing import CATALOGUE
from fd.signals.recording import Recording

STORED = Path(__file__).parent / "stored"


def model_answer(folder):
    samples = np.load(folder.parent / "signal.npy")
    model = load_model(folder)
    return model.predict(model.prepare(Recording(samples, 12000, rpm=1797, orders=CATALOGUE["6205"].orders)))


@torch.no_grad()
def generator_answer(folder):
    return load_generator(folder).generator.sample(torch.arange(2), torch.Generator().manual_seed(0)).numpy()


@pytest.mark.parametrize(("kind", "answer"), [("model", model_answer), ("generator", generator_answer)])
def test_what_was_stored_answers_as_it_did(kind, answer):
    folders = [path.parent for path in STORED.glob(f"*/*/{kind}.json")]
    assert folders
    for folder in folders:
        np.testing.assert_allclose(
            answer(folder), np.load(folder / "answer.npy"), atol=5e-3, err_msg=str(folder)
        )
