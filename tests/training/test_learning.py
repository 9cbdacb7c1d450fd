import numpy as np
import pytest
import torch

from fd.augment.ddpm import Ddpm
from fd.augment.ddpm_paper import PaperDdpm
from fd.errors import InputError
from fd.models.base import Task
from fd.models.dbn import Dbn
from fd.models.sae import Sae
from fd.signals.recording import Recording
from fd.training.callbacks import BestWeights


def tones(count=4, seconds=2):
    rng, time = np.random.default_rng(0), np.arange(12000 * seconds) / 12000
    return [
        Recording(
            (np.sin(2 * np.pi * hz * time) + rng.standard_normal(len(time))).astype("f"),
            12000,
            label,
            f"{label}{i}",
        )
        for label, hz in (("normal", 500), ("inner", 2000), ("outer", 4000))
        for i in range(count)
    ]


def test_generated_faults_alone_teach_the_cnn(train):
    overrides = ["input=stft", "augment.steps=40", "augment.ratio=1", "augment.keep_real=false"]
    _, metrics = train(*overrides, "trainer.max_steps=60", recordings=tones())
    assert metrics["counts"]["real"] == {"normal": 0, "inner": 0, "outer": 0}
    assert metrics["balanced_accuracy"] > 0.9


def test_the_same_seed_gives_the_same_figures(train):
    runs = [train(f"seed={seed}", "cache_gb=0")[0] for seed in (0, 0, 1)]
    weights = [(folder / "model" / "weights.safetensors").read_bytes() for folder in runs]
    assert weights[0] == weights[1] != weights[2]


def test_the_best_weights_on_validation_are_kept(train, monkeypatch):
    original = BestWeights.on_validation_end

    def spoil_after_the_third_check(self, trainer, module):
        original(self, trainer, module)
        if trainer.global_step == 30:
            module.network.layers[-1].bias.data[0] += 1000

    monkeypatch.setattr(BestWeights, "on_validation_end", spoil_after_the_third_check)
    _, metrics = train(
        "model=bp", "input=spectrum", "augment=none", "trainer.max_steps=100", recordings=tones()
    )
    assert metrics["curves"]["classifier"]["validation_accuracy"][-1] < 0.5
    assert metrics["balanced_accuracy"] > 0.9
    assert metrics["calibrated"]


@pytest.mark.parametrize("kind", [Dbn, Sae])
def test_pretraining_learns_structure_without_labels(kind):
    torch.manual_seed(0)
    pattern = torch.nn.functional.normalize(torch.randn(1, 64))
    inputs = 4 * torch.randn(500, 1) * pattern + 0.2 * torch.randn(500, 64)
    network = kind(Task((64,), 2), lr=0.01, widths=(8, 4), pretrain_steps=400)
    before = [layer.weight.detach().clone() for layer in network.layers]
    network.pretrain(inputs)
    alignment = [
        torch.cosine_similarity(w, pattern).abs().max() for w in (before[0], network.layers[0].weight)
    ]
    assert alignment[0] < 0.25 and alignment[1] > 0.5
    assert not torch.equal(before[1], network.layers[1].weight)


def test_a_diverged_generator_stops_the_run(train, tmp_path):
    with pytest.raises(InputError, match=r"generator diverged.*augment\.lr"):
        train("augment.lr=1e30")
    assert not list(tmp_path.glob("cache/entries/*/*")) and not list(tmp_path.glob("run*/model"))


def test_training_can_stop_on_the_correlations_plateau(train):
    _, metrics = train("augment.steps=20", "augment.lr=0", "augment.stop_on_plateau=true")
    assert metrics["curves"]["generator"]["step"] == [2, 4, 6]


def test_the_paper_recipe_has_the_papers_size(compose):
    config = compose("augment=ddpm_paper")["augment"]
    settings = {key: config[key] for key in ("widths", "patch", "sampler_steps", "prediction_type")}
    with torch.device("meta"):
        paper, ours = PaperDdpm((1, 64, 64), 1, **settings), Ddpm((1, 64, 64), 5)
    millions = [sum(weight.numel() for weight in own.unet.parameters()) / 1e6 for own in (paper, ours)]
    assert millions == pytest.approx([35.7, 1.15], abs=0.1)
    assert (paper.schedule.config.prediction_type, paper.sampler_steps) == ("epsilon", 1000)
