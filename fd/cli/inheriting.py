"""What a config takes over from the run that `init_from` names."""

import json
from typing import Any

from omegaconf import DictConfig, open_dict

from fd.cli.folders import open_run
from fd.components import Settings, title
from fd.errors import InputError
from fd.training.transfer import Earlier


def inheritance(config: DictConfig) -> dict[str, Any]:
    """That run's model, input, waveform stage and window."""
    earlier = Earlier(config.init_from, config.trust)
    stages = {"model": earlier.model.model_settings, "input": earlier.model.input_settings, "waveform": {}}
    if (earlier.folder / "config.yaml").is_file():
        stages["waveform"] = open_run(earlier.folder, config.trust, ("waveform",))[1]["waveform"]
    if "${" in json.dumps(stages):  # the config would follow it
        raise InputError(f"{earlier.key}: its settings hold an interpolation. Copy the run again.")
    return stages | {"window": earlier.model.window}


def inherit(config: DictConfig, inherited: Settings, given: dict[str, str]) -> None:
    """Puts those settings in, but for the keys that the command line gives."""
    keys = {key.lstrip("+") for key in given}
    own_waveform = "waveform" in keys or not inherited["waveform"]
    for stage in ("model", "input") if own_waveform else ("model", "input", "waveform"):
        own, stored = config[stage], inherited[stage]
        if stage in keys and title(own) != title(stored):
            raise InputError(f"init_from={config.init_from} has {stage}={title(stored)}. Leave out {stage}=.")
        with open_dict(config):
            config[stage] = stored | {key: own[key] for key in own if f"{stage}.{key}" in keys}
    if inherited["window"] and "data.window" not in keys:
        config.data.window = inherited["window"]
