import json

import numpy as np
import pytest

from fd.bundle import FORMAT_VERSION
from fd.errors import InputError
from fd.models.base import Task
from fd.models.bp import Bp
from fd.models.saved import load_model, save_model
from fd.models.trained import TrainedModel
from fd.signals.recording import Recording

MODEL = TrainedModel(
    Bp(Task((1, 64), 2)), ("normal", "内圈"), {"name": "raw"}, {"name": "bp"}, 1000.0, 400.0, 64
)


@pytest.fixture
def folder(tmp_path):
    save_model(MODEL, tmp_path / "model")
    return tmp_path / "model"


def edit(folder, **changes):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_model_describes_itself(folder):
    model = load_model(folder.parent)
    assert (model.classes, model.fs_hz, model.window, model.input_settings) == (
        MODEL.classes,
        1000,
        64,
        {"name": "raw"},
    )


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("window", [0, -64, 64.5, "64", None, 10**12]),
        ("temperature", [-1, 0, float("nan"), "warm"]),
        ("fs_hz", [0, -1000, 1e12, None]),
        ("bandwidth_hz", [0, -400, 501]),
        ("classes", ["ab", ["normal", "normal"], [], [1, 2]]),
        ("simulated", ["false"]),
    ],
)
def test_an_impossible_value_is_refused_by_its_key(folder, key, values):
    for value in values:
        edit(folder, **{key: value})
        with pytest.raises(InputError, match=f"in model.json, {key}"):
            load_model(folder)


def test_a_window_that_does_not_fit_the_weights_is_refused(folder):
    edit(folder, window=100)
    with pytest.raises(InputError, match=r"model\.json give shape \(1, 100\)"):
        load_model(folder).predict(Recording(np.ones(1000, np.float32), 1000))


def test_a_newer_format_asks_for_an_upgrade(folder):
    edit(folder, format_version=FORMAT_VERSION + 1)
    with pytest.raises(InputError, match=r"newer.*Upgrade"):
        load_model(folder)


@pytest.mark.parametrize("name", ["model.json", "weights.safetensors"])
def test_a_damaged_model_is_refused(name, folder):
    (folder / name).write_bytes((folder / name).read_bytes()[:-9])
    with pytest.raises(InputError, match="damaged"):
        load_model(folder)


@pytest.mark.parametrize("part", ["model", "input"])
def test_no_code_is_run_from_the_folder(part, folder):
    marker, name = folder / "ran", {"model": "bp", "input": "raw"}[part]
    (folder / "planted.py").write_text(f"open({str(marker)!r}, 'w')")
    for settings in (
        {"name": name, "_target_": "os.mkdir", "path": str(marker)},
        {"name": "planted"},
        {"name": "os"},
    ):
        edit(folder, **{part: settings})
        with pytest.raises(InputError):
            load_model(folder)
    assert not marker.exists()


def test_a_failed_save_keeps_the_earlier_model(folder, monkeypatch):
    def full(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("pathlib.Path.write_text", full)
    with pytest.raises(OSError, match="No space"):
        save_model(MODEL, folder)
    assert load_model(folder).classes == MODEL.classes
    assert [path.name for path in folder.parent.iterdir()] == ["model"]
