"""What every stage of one run needs to know."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import platformdirs

from fd.components import Settings
from fd.training.cache import Cache
from fd.training.ranks import world_size
from fd.training.trainer import precision


@dataclass(frozen=True)
class Job:
    config: Settings
    folder: Path
    seconds: dict[str, float] = field(
        default_factory=lambda: dict.fromkeys(("generator", "sampling", "classifier"), 0.0)
    )
    unfinished: list[str] = field(default_factory=list)  # keys of checkpoints to keep until the run is saved

    @property
    def seed(self) -> int:
        return self.config["seed"]

    @property
    def cache(self) -> Cache:
        root = self.config["cache_dir"]
        root = platformdirs.user_cache_path("fd") if root is None else Path(str(root)).expanduser()
        return Cache(root, self.config["cache_gb"] * 1e9)

    @property
    def scratch(self) -> Path:
        return self.cache.root / "scratch"

    @property
    def arithmetic(self) -> dict[str, Any]:
        """The trainer's settings that change what is learnt, for cache keys."""
        trainer = self.config["trainer"]
        devices = trainer["devices"]
        count = len(devices) if isinstance(devices, list) else world_size() if devices == "auto" else devices
        return {**trainer, "max_steps": None, "devices": count, "precision": precision(trainer)}

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[stage] += time.perf_counter() - start
