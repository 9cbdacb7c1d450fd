"""What a run says of its generator, and more of what that generator draws."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from torch import Tensor

from fd.augment.saved import TrainedGenerator, generator_folders, load_generator
from fd.augment.takes import Clip, Played, channel_takes
from fd.components import Settings
from fd.errors import InputError, require_count, require_number
from fd.evaluation.quality import Scores, image_quality
from fd.evaluation.signal_quality import signal_quality
from fd.report.samples import write_samples, write_signals
from fd.signals.recording import Recording
from fd.signals.windows import cut
from fd.training.augmenting import speeds, taught, waveform_stage
from fd.training.datamodule import VibrationDataModule
from fd.training.job import Job
from fd.training.sampling import BLOCK, draw, play

HELD_OUT, TRAINING = 100, 2000  # images of each class for the quality scores and the report
_MOST_SAMPLES, _LONGEST_CLIP = 1 << 30, 1 << 20


def judge(
    data: VibrationDataModule,
    real: Mapping[str, Tensor],
    generated: Mapping[str, Tensor],
    played: Played,
) -> Scores:
    """Of any signal that was `played`, or else of the images beside the `real` ones that were learnt."""
    if played:
        return signal_quality(played)
    return image_quality(generated, real, data.by_class(data.plan.test, HELD_OUT))


def draw_from_run(folder: Path, config: Settings, data: VibrationDataModule, job: Job) -> None:
    """Writes `count` samples of each class to the job's folder. `data` is the run's own."""
    require_count("count", config["count"])
    generators = [load_generator(own, config["trust"]) for own in generator_folders(folder)]
    if not generators:
        raise InputError(f"{folder} has no generator. Train one with augment=ddpm and a ratio above 0.")
    generated: dict[str, Tensor] = {}
    played: Played = {}
    job.cache.scratch.mkdir(parents=True, exist_ok=True)
    for trained in generators:
        counts = {name: config["count"] for name in trained.classes if name in data.classes}
        with tempfile.TemporaryDirectory(dir=job.cache.scratch) as blocks:
            if trained.generator.draws_signal:
                played = _play(trained, counts, config, data, Path(blocks), job)
                generated = {name: _first_windows(data, pairs) for name, pairs in played.items()}
            elif config["rpm"] is not None or config["seconds"] is not None:
                raise InputError(f"rpm and seconds need a run with augment=ddpm_wave; {folder} draws images.")
            else:
                generated |= draw(trained, counts, Path(blocks), job)
    if played:
        write_signals(job.folder, played)
    lessons = waveform_stage("lessons", config["augment"].get("lessons"))
    real = taught(data, lessons).by_class(data.classes, TRAINING)
    write_samples(job.folder, real, generated, played, judge(data, real, generated, played))


def _play(
    trained: TrainedGenerator,
    counts: Mapping[str, int],
    config: Settings,
    data: VibrationDataModule,
    folder: Path,
    job: Job,
) -> Played:
    takes, *_ = channels = channel_takes(data.plan.training_signal())
    asked = speeds("rpm", config["rpm"])
    machines, seconds = takes.machines(asked), config["seconds"]
    window = max(map(data.plan.length, machines))
    if seconds is not None:
        require_number("seconds (one window or more)", seconds, least=window / machines[0].fs_hz)
    length = max(round((seconds or 1) * machines[0].fs_hz), window)
    clips = len(channels) * (sum(counts.values()) + BLOCK * len(counts))
    if length > _LONGEST_CLIP or length * clips > _MOST_SAMPLES:
        raise InputError(
            f"Lower seconds or count: at most {_LONGEST_CLIP:,} samples a clip and {_MOST_SAMPLES:,} in all."
        )
    counts = {name: count for name, count in counts.items() if name in takes.by_label}
    return play(trained, channels, counts, length, asked, folder, job)


def _first_windows(data: VibrationDataModule, pairs: Sequence[tuple[Clip, Recording]]) -> Tensor:
    firsts = (next(cut(own, data.plan.length(own.machine), len(own))) for _, own in pairs)
    return torch.cat([data.inputs(batch) for batch in firsts])
