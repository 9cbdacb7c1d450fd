import os
from dataclasses import replace

import numpy as np
import pytest

from fd.storage import digest
from fd.training.cache import Cache
from fd.training.datamodule import VibrationDataModule

FAST = ("model=bp", "augment.sampler_steps=2")


@pytest.fixture
def data():
    """The recordings, and the names of those in the training part."""
    data = VibrationDataModule(bearings=5, seconds=1, healthy_seconds=1, window=512)
    return data.recordings, {recording.name for recording in data.plan.parts.train}


def scrambled(recordings, chosen):
    rng = np.random.default_rng(0)
    return [
        replace(own, samples=rng.permutation(own.samples)) if chosen(own.name) else own for own in recordings
    ]


def weights(folder, part="generator/0"):
    return (folder / part / "weights.safetensors").read_bytes()


def test_the_generator_sees_training_data_only(train, data):
    recordings, trained = data
    changed = scrambled(recordings, lambda name: name not in trained)
    (first, one), (second, two) = (
        train(*FAST, "cache_gb=0", recordings=own) for own in (recordings, changed)
    )
    assert one["validation"] and two["seconds"]["generator"] > 0
    assert weights(first) == weights(second)


def test_a_sweep_trains_the_generator_once_and_ratio_zero_never(train):
    seconds = [train(*FAST, f"augment.ratio={ratio}")[1]["seconds"] for ratio in (0, 0.5, 1, 2)]
    seconds.append(train("model=cnn", "augment.sampler_steps=2")[1]["seconds"])
    assert [own["generator"] > 0 for own in seconds] == [False, True, False, False, False]
    assert [own["sampling"] > 0 for own in seconds] == [False, True, False, True, False]


def test_changed_data_or_settings_miss_the_cache(train, data):
    recordings, trained = data

    def misses(*overrides, recordings=recordings):
        return train(*FAST, *overrides, recordings=recordings)[1]["seconds"]["generator"] > 0

    assert misses() and not misses()
    assert misses(recordings=scrambled(recordings, min(trained).__eq__))
    for override in ("input.L=2", "augment.steps=5", "augment.lr=0.001", "seed=1", "data.train_snr_db=5"):
        assert misses(override), override
    assert not misses("+trainer.val_check_interval=2", "trainer.max_steps=4", "augment/scheduler=ddim")


GENERATOR = """
from fd.augment.vae import Vae
from lab_helper import scale

class Mine(Vae):
    def training_step(self, batch):
        return scale * super().training_step(batch)  # {comment}
"""


def test_editing_a_generator_or_what_it_imports_misses_the_cache(train, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def misses(source=GENERATOR, helper="scale = 1"):
        (tmp_path / "lab_generator.py").write_text(source)
        (tmp_path / "lab_helper.py").write_text(helper)
        own = ("augment=vae", "+augment._target_=lab_generator.Mine", "augment.widths=[8]")
        return train("model=bp", *own)[1]["seconds"]["generator"] > 0

    assert misses() and not misses(GENERATOR.replace("comment", "another"))
    assert misses(GENERATOR.replace("scale *", "2 * scale *"))
    assert misses(helper="scale = 2")


@pytest.mark.parametrize(("part", "stage"), [("generator", "generator"), ("samples/*/1-0-*", "sampling")])
def test_a_damaged_entry_is_rebuilt(part, stage, train, tmp_path):
    first, _ = train(*FAST)
    (path,) = tmp_path.glob(f"cache/entries/*/{part}/weights.safetensors")
    path.write_bytes(path.read_bytes()[:-4] + b"\1\2\3\4")
    second, metrics = train(*FAST)
    assert metrics["seconds"][stage] > 0
    assert weights(first, "model") == weights(second, "model")


def test_the_oldest_entries_go_first_but_never_one_in_use(tmp_path):
    cache, keys = Cache(tmp_path, limit_bytes=250), [digest(number) for number in range(4)]
    (tmp_path / "entries" / "notes").mkdir(parents=True)
    with cache.entry(keys[0]) as held:
        (held / "file").write_bytes(bytes(100))
        os.utime(held, (0, 0))
        for age, key in enumerate(keys[1:], start=1):
            with cache.entry(key) as entry:
                (entry / "file").write_bytes(bytes(100))
                os.utime(entry, (age, age))
    assert {path.name for path in (tmp_path / "entries").iterdir()} == {keys[0], keys[3], "notes"}
