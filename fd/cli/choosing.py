"""Fills in what the command line leaves open: a preset's case and budget, and the pipeline."""

from collections.abc import Collection, Sequence
from typing import Any

from fd.components import Settings, build
from fd.errors import InputError
from fd.inputs.base import Input
from fd.signals.bearing import FAULTS, NORMAL
from fd.signals.recording import Recording

_STAGES = ("waveform", "input", "augment", "model", "experiment")
_MODEL_FOR = {"raw": "cnn1d", "spectrum": "bp", "wavelet_packet": "deep_forest", "eemd": "svm"}
_LEAST_WINDOWS = 4  # of the order input, in every class


def preset_overrides(config: Settings) -> list[str]:
    """What the preset adds for this case under this budget."""
    case: dict[str, Any] = {}
    if config["case"] is not None:
        if str(config["case"]) not in config["cases"]:
            valid = ", ".join(config["cases"]) or "none without an experiment"
            raise InputError(f"case={config['case']} is unknown. Valid cases: {valid}.")
        case = config["cases"][str(config["case"])]
    budget = config["budget"]["name"]
    return [*config["budgets"].get(budget, []), *case.get("set", []), *case.get(budget, [])]


def names_a_pipeline(keys: Collection[str]) -> bool:
    return any(key.split(".")[0] in _STAGES for key in keys)


def fitting_overrides(config: Settings, keys: Collection[str]) -> list[str]:
    """The model and augmenter to go with a named input that is no image, where they are not named too."""
    overrides = []
    if (model := _MODEL_FOR.get(config["input"]["name"])) and "experiment" not in keys:
        overrides += [f"model={model}"] * ("model" not in keys) + ["augment=none"] * ("augment" not in keys)
    if (
        "augment.ratio" in keys
        and config["augment"]["ratio"] != 0
        and not {"augment", "experiment"} & set(keys)
    ):
        overrides.append("augment=ddpm")  # a ratio asks for the default generator, and is never ignored
    return overrides


def best_pipeline(recordings: Sequence[Recording]) -> tuple[str, str]:
    """The preset that measured best on data like this, and the reason."""
    if not all(recording.rpm and recording.orders for recording in recordings):
        return "auto_spectrum", "the speed and bearing (data.rpm, data.bearing) are not both known"
    labels = {recording.label for recording in recordings}
    if not labels <= {NORMAL, *FAULTS}:
        return "auto_spectrum", f"not every class is one of {NORMAL}, {', '.join(FAULTS)}"
    order = build(Input, {"name": "order"})
    try:
        windows = [
            len(recording) // int(1.1 * order.window(recording.machine, 0)) for recording in recordings
        ]
    except InputError:
        return "auto_spectrum", "the sampling rate is too low to hold the fault frequencies"
    for label in labels:
        own = [
            count for count, recording in zip(windows, recordings, strict=True) if recording.label == label
        ]
        if min(own) == 0 or (len(own) == 1 and own[0] < _LEAST_WINDOWS):
            return (
                "auto_spectrum",
                "some recordings hold too few revolutions to resolve the fault frequencies",
            )
    return "auto_physics", "the speed and bearing are known, so the fault frequencies can be used"
