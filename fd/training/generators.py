"""Gets a generator: from the cache, from an earlier run, or by training it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Trainer

from fd.augment.base import Augmenter
from fd.augment.generator import Generator
from fd.augment.saved import TrainedGenerator, generator_folders, load_generator, save_generator
from fd.components import Settings, build, find, targets, title
from fd.errors import InputError
from fd.evaluation.quality import correlation
from fd.models.base import Examples
from fd.report.console import say
from fd.source import code_digest
from fd.storage import digest
from fd.training.batches import Batches
from fd.training.cache import read_whole
from fd.training.callbacks import Curves, History, make_callbacks
from fd.training.cluster import leader_decides
from fd.training.job import Job, forget_checkpoint

_PREVIEWS = 4  # images of each class for the correlation curve
_PLATEAU_POINTS, _PLATEAU_RANGE = 3, 0.005
_TRAINING_KEYS = ("steps", "batch_size", "lr")


@dataclass(frozen=True)
class Schooling:
    """The keys of the `augment` group that say how any generator is trained."""

    stop_on_plateau: bool = False
    callbacks: Settings | None = None
    init_from: str | None = None


class Generators:
    """Refuses bad settings, and inputs that the generator cannot take, before anything is trained."""

    def __init__(self, settings: Settings, schooling: Schooling, shape: tuple[int, ...], job: Job) -> None:
        self.kind: Any = find(Augmenter, settings)
        self.settings, self.schooling, self.shape, self.job = settings, schooling, shape, job
        self.earlier = self._open(schooling.init_from) if schooling.init_from is not None else []
        generator = build(Generator, self.settings, shape, 1)
        if generator.steps == 0 and not self.earlier:
            raise InputError(
                "augment.steps=0 would learn nothing. Raise it, or name a run with augment.init_from."
            )
        if any(own.generator.shape != generator.shape for own in self.earlier):
            raise InputError(
                f"augment.init_from={schooling.init_from} draws images of shape "
                f"{self.earlier[0].generator.shape}, and this input has {shape}. Use that run's input."
            )
        if schooling.stop_on_plateau and self.kind.draws_signal:
            raise InputError(
                f"augment.stop_on_plateau watches images, which {title(settings)} does not draw."
            )
        make_callbacks("augment.callbacks", schooling.callbacks)
        self.reused = generator.steps == 0

    def _open(self, run: str) -> list[TrainedGenerator]:
        """The run's generators, whose design replaces that of the settings."""
        if not (folders := generator_folders(Path(str(run)).expanduser())):
            raise InputError(f"augment.init_from={run}: no generator there. Name a run that trained one.")
        trust = [target.partition(".")[0] for target in targets(self.settings)]
        earlier = [load_generator(folder, trust) for folder in folders]
        if type(earlier[0].generator) is not self.kind:
            name = title(earlier[0].settings)
            raise InputError(f"augment.init_from={run} holds a {name} generator. Use augment={name}.")
        free = (*_TRAINING_KEYS, *self.kind.sampling_keys)
        design = {key: value for key, value in earlier[0].settings.items() if key not in free}
        if changed := [f"{key}={value}" for key, value in design.items() if self.settings.get(key) != value]:
            say(f"The generator keeps its design: {', '.join(changed)}.")
        self.settings = design | {key: self.settings[key] for key in free if key in self.settings}
        return earlier

    @contextmanager
    def trained(
        self, names: Sequence[str], train: Examples, *signal: Any
    ) -> Iterator[tuple[TrainedGenerator, Path]]:
        """A generator of these classes, and the folder for its samples, which is held while the block runs.

        `train` numbers the classes from zero, and `signal` is what else tells one training from another.
        """
        job, settings, start = self.job, self.settings, self._start(names)
        weights = start.generator.state_dict() if start else {}
        names = start.classes if start and self.reused else tuple(names)
        learning = {key: value for key, value in settings.items() if key not in self.kind.sampling_keys}
        key = digest(
            *(train.inputs, train.labels, *signal, *(own.float() for own in weights.values())),
            [
                names,
                learning,
                self.schooling.stop_on_plateau,
                self.schooling.callbacks,
                job.seed,
                job.arithmetic,
            ],
            code_digest(self.kind, Job, [settings, self.schooling.callbacks]),
        )
        torch.manual_seed(job.seed)
        generator = build(Generator, settings, self.shape, len(names))
        # What has a place for each class starts afresh, if their number differs.
        fresh = generator.state_dict()
        generator.load_state_dict(
            fresh | {own: value for own, value in weights.items() if value.shape == fresh[own].shape}
        )
        with job.cache.entry(key) as entry:
            if start and self.reused:
                history = start.history
            elif stored := leader_decides(
                lambda: read_whole(entry / "generator", "generator", entry / "samples")
            ):
                say("The generator is in the cache.")
                generator.load_state_dict(stored[1])
                history = stored[0]["history"]
            else:
                history = self._fit(generator, train, entry)
                kept = TrainedGenerator(generator, settings, names, history)
                leader_decides(lambda: save_generator(kept, entry / "generator"))
                forget_checkpoint(entry)
            samples = entry / "samples" / digest([settings.get(key) for key in self.kind.sampling_keys])
            yield TrainedGenerator(generator.eval(), settings, names, history), samples

    def _start(self, names: Sequence[str]) -> TrainedGenerator | None:
        """The earlier generator that knows most of these classes."""
        start = max(self.earlier, key=lambda own: len({*own.classes} & {*names}), default=None)
        if start and self.reused and (unknown := [name for name in names if name not in start.classes]):
            raise InputError(
                f"augment.init_from={self.schooling.init_from} has not learnt {', '.join(unknown)}. "
                "Give augment.steps above 0 to train it further."
            )
        return start

    def _fit(self, generator: Generator, train: Examples, entry: Path) -> History:
        job, watched = self.job, partial(CorrelationCurve, train, self.schooling.stop_on_plateau)
        with job.timed("generator"):
            return job.fit(
                generator,
                Batches(train, generator.batch_size, job.seed, drop_last=True, balanced=True),
                job.shared | {"max_steps": generator.steps},
                "generator",
                entry,
                make_callbacks("augment.callbacks", self.schooling.callbacks),
                job.logger("generator"),
                curves=Curves if generator.draws_signal else watched,
            )


class CorrelationCurve(Curves):
    """Also records how generated images correlate with real ones of their class."""

    def __init__(self, train: Examples, stop_on_plateau: bool, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.real = train.by_class(range(int(train.labels.max()) + 1), 50)
        self.stop_on_plateau = stop_on_plateau

    def scores(self, trainer: Trainer, module: Any) -> dict[str, float]:
        labels = torch.tensor(list(self.real)).repeat_interleave(_PREVIEWS)
        with torch.no_grad(), trainer.precision_plugin.forward_context():
            images = module.eval().preview(labels.to(module.device), torch.Generator().manual_seed(0)).cpu()
        module.train()
        scores = [correlation(images[labels == label], real) for label, real in self.real.items()]
        score = trainer.strategy.broadcast(sum(scores) / len(scores))
        for logger in trainer.loggers:
            logger.log_metrics({"correlation": score}, trainer.global_step - 1)
        recent = [*self.history.get("correlation", []), score][-_PLATEAU_POINTS:]
        if self.stop_on_plateau and len(recent) == _PLATEAU_POINTS:
            trainer.should_stop |= max(recent) - min(recent) < _PLATEAU_RANGE
        return {"correlation": score}
