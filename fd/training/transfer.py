"""`init_from`: starts a network from an earlier run's, whose training signal stays out of the test."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from fd.components import title
from fd.data.copies import Fingerprint, load_fingerprints
from fd.data.plan import Plan
from fd.data.splits import by_label
from fd.errors import InputError
from fd.evaluation.metrics_file import read_metrics
from fd.evaluation.other_data import FINGERPRINTS, digests_of, seen_in_training
from fd.models.network import Network, build_model
from fd.models.saved import load_model, run_folder
from fd.report.console import say
from fd.signals.recording import Recording
from fd.storage import digest


class Earlier:
    """A finished run, or only its model."""

    def __init__(self, run: object, trust: Collection[str] = ()) -> None:
        self.folder, self.key = run_folder(run), f"init_from={run}"
        self.model = load_model(Path(str(run)).expanduser(), trust)
        self.metrics: dict[str, Any] = (
            read_metrics(self.folder) if (self.folder / "metrics.json").is_file() else {}
        )
        if not isinstance(self.model.classifier, Network):
            raise InputError(
                f"{self.key} holds model={title(self.model.model_settings)}, which has no weights to train "
                "further. Name a run with a network."
            )

    def fingerprints(self) -> list[Fingerprint]:
        path = self.folder / FINGERPRINTS
        return load_fingerprints(path) if path.is_file() else []

    def learnt_from(self, plan: Plan, recordings: Sequence[Recording]) -> list[str]:
        """The test recordings that it was trained on. What was its own test signal is still fit to be."""
        if not self.metrics:
            say(f"{self.key} has no metrics.json, so make sure that it never trained on the test part.")
            return []
        seen = seen_in_training(recordings, self.model, self.folder, self.metrics)
        names, tested = {own.name for own in seen}, set(self.metrics.get("tested_on", ()))
        pieces = plan.parts.test
        return sorted({own.name for own in pieces if own.name in names and digest(own.samples) not in tested})

    def legacy(self, own: dict[str, Any], plan: Plan) -> dict[str, Any]:
        """The keys of `metrics.json` that change, since what it learnt from counts as seen."""
        bearings, tested = set(self.metrics.get("trained_bearings", ())), by_label(plan.parts.test)
        found = {}
        for label, row in own["found"].items():
            seen = row["bearings_seen"] or any(
                piece.bearing_id in bearings for piece in tested.get(label, ())
            )
            found[label] = row | {"bearings_seen": seen or (row["bearings_seen"] if bearings else None)}
        return {
            "found": found,
            "used_unlabelled_target": any(run.get("used_unlabelled_target") for run in (own, self.metrics)),
            "trained_bearings": sorted(bearings.union(own["trained_bearings"])),
            "trained_on_before": sorted(digests_of(self.metrics)) if self.metrics else [],
        }

    @torch.no_grad()
    def load_into(self, network: Network, classes: Sequence[str]) -> None:
        """A class keeps its own weights, wherever it now stands. Those of a new class start afresh."""
        earlier, fresh = self.model.classifier, network.state_dict()
        more = build_model(self.model.model_settings, replace(earlier.task, classes=earlier.task.classes + 1))
        weights, grown = earlier.state_dict(), more.state_dict()
        for key in weights.keys() | fresh.keys():
            by_class = key in weights and weights[key].shape[:1] != grown[key].shape[:1]
            if (
                key not in weights
                or key not in fresh
                or weights[key].shape[by_class:] != fresh[key].shape[by_class:]
            ):
                raise InputError(
                    f"{self.key} does not fit this network: it took inputs of shape {earlier.task.shape}, "
                    f"and these have {network.task.shape}. Keep its channels, window and layer sizes."
                )
            if not by_class:
                fresh[key].copy_(weights[key])
                continue
            for name in set(classes) & set(self.model.classes):
                fresh[key][classes.index(name)] = weights[key][self.model.classes.index(name)]
