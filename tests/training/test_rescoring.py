"""A saved model on other data: what it trained on is left out, and nothing is assumed of the data."""

import numpy as np
import pytest
import soundfile
from scipy.signal import resample_poly

from fd.cli.choosing import Chooser
from fd.cli.folders import claim, open_run
from fd.data.simulated import Simulated
from fd.errors import InputError
from fd.training.job import Job
from fd.training.run import rescore, run

FS = 12000


@pytest.fixture(scope="module")
def signals():
    recordings = Simulated(bearings=3, seconds=3, healthy_seconds=3, speeds=[1.0]).read()
    return {own.bearing_id: own.samples / 2 / abs(own.samples).max() for own in recordings}


def put(root, signals, fs_hz=FS):
    for name, samples in signals.items():
        (root / name.split("_")[0]).mkdir(parents=True, exist_ok=True)
        soundfile.write(root / name.split("_")[0] / f"{name}.wav", samples, fs_hz)
    return ["data=folder", f"data.root='{root}'", f"cache_dir='{root.parent / 'cache'}'", "report=false"]


def trained(folder, signals, *overrides):
    """On the first bearing of the normal and inner classes; the second is its test part."""
    chosen = {name: signals[name] for name in ("normal_1", "normal_2", "inner_1", "inner_2")}
    config = Chooser().compose(*put(folder / "own", chosen), *overrides)
    claim(folder / "run", config)
    run(config, Job(config, folder / "run"))
    return folder / "run"


def scored_on(folder, overrides, output):
    config = Chooser().compose(*overrides, "model=svm")
    config |= open_run(folder, (), ())[1] | {"data": config["data"], "trust": []}
    return {row["name"] for row in rescore(folder, config, False, Job(config, output))["recordings"]}


@pytest.fixture(scope="module")
def folder(signals, tmp_path_factory):
    return trained(tmp_path_factory.mktemp("rescored"), signals, "model=svm", "input=spectrum")


@pytest.mark.parametrize(
    ("change", "fs_hz"),
    [
        (lambda samples: resample_poly(samples, 4, 1), 4 * FS),
        (lambda samples: resample_poly(samples, 441, 480), 11025),
        (lambda samples: samples, 12800),
        (lambda samples: 0.3 * samples[10001:19000] + 0.1, FS),
        (lambda samples: resample_poly(samples[7003:], 5, 3), 20000),
        (lambda samples: np.concatenate([samples[::-1], samples[:9000]]), FS),
    ],
    ids=["upsampled", "downsampled", "restated", "excerpt", "resampled excerpt", "overlap"],
)
def test_what_was_trained_on_is_left_out_in_any_form(change, fs_hz, folder, signals, tmp_path):
    other = {name: change(signals[name]) for name in ("normal_1", "inner_1", "normal_3", "inner_3")}
    names = scored_on(folder, put(tmp_path / "other", other, fs_hz), tmp_path / "out")
    assert names == {"normal/normal_3.wav", "inner/inner_3.wav"}


def test_the_training_bearings_geometry_is_not_lent_to_other_data(signals, tmp_path):
    known = ("data.rpm=1797", "data.bearing=6205")
    folder = trained(tmp_path, signals, *known, "model=order_net", "augment=none", "trainer.max_steps=2")
    other = put(tmp_path / "other", {name: signals[name] for name in ("normal_3", "inner_3")})
    with pytest.raises(InputError, match="has no bearing"):
        scored_on(folder, [*other, known[0]], tmp_path / "out")
    assert len(scored_on(folder, [*other, *known], tmp_path / "out")) == 2


@pytest.mark.parametrize("fingerprints", [True, False])
def test_a_run_keeps_its_split_through_rounding_but_not_when_files_swap(
    fingerprints, signals, tmp_path, capsys
):
    folder = trained(tmp_path, signals, "model=svm", "input=spectrum")
    if not fingerprints:
        (folder / "trained_on.npz").unlink()

    def tested(name, changed):
        config = Chooser().compose(*put(tmp_path / "own", changed), "model=svm")
        config |= open_run(folder, (), ("data", "split"))[1] | {"trust": []}
        return {
            row["name"] for row in rescore(folder, config, True, Job(config, tmp_path / name))["recordings"]
        }

    before = tested("same", {})
    assert tested("rounded", {name: 1.001 * signals[name] for name in ("inner_1", "inner_2")}) == before
    assert "has changed" not in capsys.readouterr().out
    after = tested("swapped", {"inner_1": signals["inner_2"], "inner_2": signals["inner_1"]})
    assert len(after) == len(before) and {name[:5] for name in after ^ before} == {"inner"}
    assert "has changed" in capsys.readouterr().out
