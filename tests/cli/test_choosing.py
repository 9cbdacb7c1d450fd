from dataclasses import replace

import numpy as np
import pytest

from fd.augment.waveform import Waveform
from fd.cli.app import CONF
from fd.cli.choosing import best_pipeline, fitting_overrides, names_a_pipeline, preset_overrides
from fd.components import build
from fd.inputs.base import Input
from fd.signals.bearing import CATALOGUE
from fd.signals.recording import Recording
from fd.training.plan import open_dataset

KNOWN = Recording(np.zeros(120000, np.float32), 12000, "normal", rpm=1500, orders=CATALOGUE["6205"].orders)


@pytest.mark.parametrize("preset", sorted(path.stem for path in (CONF / "experiment").glob("*.yaml")))
def test_every_case_of_every_preset_composes(preset, compose):
    for budget in ("quick", "paper"):
        named = [f"experiment={preset}", f"budget={budget}"]
        base = compose(*named)
        assert budget == "quick" or base["repeats"] == 10
        for case in base["cases"] or [None]:
            config = compose(*preset_overrides(base | {"case": case}), *named)
            assert (
                open_dataset(config["data"])
                and build(Input, config["input"])
                and build(Waveform, config["waveform"])
            )


@pytest.mark.parametrize(
    ("change", "preset"),
    [
        ({}, "auto_physics"),
        ({"label": "inner"}, "auto_physics"),
        ({"rpm": None}, "auto_spectrum"),
        ({"orders": None}, "auto_spectrum"),
        ({"label": "inner_07"}, "auto_spectrum"),
        ({"samples": np.zeros(12000, np.float32)}, "auto_physics input.revolutions=20"),
        ({"samples": np.zeros(4096, np.float32), "label": "inner"}, "auto_spectrum"),
    ],
)
def test_the_pipeline_follows_from_what_is_known(change, preset):
    assert " ".join(best_pipeline([KNOWN, replace(KNOWN, **change)])[0]) == f"experiment={preset}"


def test_only_naming_a_stage_turns_the_choice_off():
    assert not names_a_pipeline(["data", "data.root", "seed", "trainer.max_steps", "split.fold"])
    assert names_a_pipeline(["augment.ratio"]) and names_a_pipeline(["model"])


def test_stages_that_are_not_named_fit_those_that_are(compose):
    assert fitting_overrides(compose("input=spectrum"), ["input"]) == ["model=bp", "augment=none"]
    assert fitting_overrides(compose("input=stft"), ["input"]) == []
    assert fitting_overrides(compose("model=cnn1d"), ["model", "augment.ratio"])[-1] == "augment=ddpm"
