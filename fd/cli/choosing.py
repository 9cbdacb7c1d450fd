"""Fills in what the command line and the config leave open: a preset's case and budget, and the pipeline.

This is part of composing the config, so `--cfg job`, a run and each job of a sweep all get the same one.
"""

import json
import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.errors import ConfigCompositionException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from fd.cli.inheriting import inherit, inheritance
from fd.components import Settings, build, split_settings
from fd.config import Loader, plain
from fd.data.base import Dataset
from fd.data.splits import by_label
from fd.data.windowing import Windowing
from fd.errors import InputError
from fd.inputs.order import LEAST_REVOLUTIONS, Order
from fd.signals.bearing import FAULTS, NORMAL
from fd.signals.recording import Recording

_STAGES = {"model": "cnn", "input": "sdp", "waveform": "none", "augment": "ddpm"}  # once any is named
_MODEL_FOR = {"raw": "cnn1d", "spectrum": "bp", "wavelet_packet": "deep_forest", "eemd": "svm"}
_TUNING = re.compile(rf"(~|\+\+)?({'|'.join(_STAGES)})[./](?!_target_)")  # an override of a stage's key


class Chooser(Loader):
    """Puts overrides of its own before the user's, which therefore win."""

    sweeping = False

    def load_sweep_config(self, master_config: DictConfig, sweep_overrides: list[str]) -> DictConfig:
        self.sweeping = True
        return super().load_sweep_config(master_config, sweep_overrides)

    def load_configuration(  # type: ignore[override]
        self, config_name: str | None, overrides: list[str], run_mode: RunMode, **options: Any
    ) -> DictConfig:
        compose = partial(super().load_configuration, config_name, run_mode=run_mode, **options)
        given = dict(override.partition("=")[::2] for override in overrides)
        added: list[str] = []

        def untuned(*more: str) -> DictConfig:
            """A stage's keys are held back until the stage is known."""
            added[:0] = more
            return compose(overrides=[own for own in (*added, *overrides) if not _TUNING.match(own)])

        try:
            config, choice, inherited = untuned(), None, dict[str, Any]()
            if "cases" in config:  # a config of train.py
                config = untuned(*more) if (more := preset_overrides(config)) else config
                if config.get("init_from") is not None:
                    inherited = _inheritance(config)
                    config = untuned(*_inherited_stages(config, inherited, self.get_group_options))
                rest, choice = _fill_stages(
                    config, given, untuned, self.sweeping or run_mode == RunMode.MULTIRUN
                )
                added[:0] = rest
            config = compose(overrides=[*added, *overrides])
        except ConfigCompositionException as error:
            if not (match := re.match(r"Could not override '([^']+)'", str(error))):
                raise
            groups = [own for own in (*added, *overrides) if own.partition("=")[0] in self.list_groups("")]
            raise InputError(_no_such_key(match[1], compose(overrides=groups), given)) from error
        if inherited:
            inherit(config, inherited, given)
        config.hydra.overrides.task = config.hydra.overrides.task[len(added) :]
        if choice:
            OmegaConf.update(config, "choice", choice, force_add=True)
        return config


def _fill_stages(
    config: DictConfig, given: dict[str, str], add: Callable[..., DictConfig], sweeping: bool
) -> tuple[list[str], str | None]:
    """Overrides for the stages that nothing names, beyond those it `add`s, and any choice with its reason."""
    choice, preset = None, config.hydra.runtime.choices.get("experiment") or "experiment" in given
    # A ratio asks for the default generator, and is never ignored.
    ratio = given.get(
        "augment.ratio", None if _name(config, "augment") else config.get("augment", {}).get("ratio")
    )
    asked = (str(ratio or 0).strip("0.") or "augment.init_from" in given) and not (
        preset or "augment" in given
    )
    generator = [f"augment={_generator_of(given.get('augment.init_from'))}"] if asked else []
    if not (preset or any(_name(config, stage) or stage in given for stage in _STAGES)):
        try:
            chosen, reason = best_pipeline(recordings_of(_resolved(config, "data")))
        except InputError, OSError:
            if not sweeping:
                raise
            chosen, reason = ["experiment=auto_spectrum"], "the data cannot be used"  # as its job will say
        chosen = [own for own in chosen if OmegaConf.select(config, own.partition("=")[0]) is None]
        generator = _fitting(generator, add(*chosen))
        config, choice = add(*generator), f"{' '.join([*chosen, *generator])}: {reason}"
    elif not _name(config, "model"):
        config = add(f"model={_MODEL_FOR.get(_name(config, 'input'), _STAGES['model'])}")
    defaults = _STAGES | ({"augment": "none"} if _name(config, "input") in _MODEL_FOR else {})
    rest = {stage: f"{stage}={name}" for stage, name in defaults.items() if not _name(config, stage)}
    if generator and not choice and _name(config, "augment") in ("", "none"):
        rest["augment"] = _fitting(generator, config)[0]
    return list(rest.values()), choice


def _inheritance(config: DictConfig) -> dict[str, Any]:
    """Without the earlier run's simulated faults, if these data's classes or facts do not allow them."""
    inherited = inheritance(config)
    if inherited["waveform"].get("name") == "physics" and not _name(config, "waveform"):
        chosen, _ = best_pipeline(recordings_of(_resolved(config, "data")))
        return inherited if "experiment=auto_physics" in chosen else inherited | {"waveform": {}}
    return inherited


def _inherited_stages(
    config: DictConfig, inherited: Settings, options: Callable[[str], list[str]]
) -> list[str]:
    """Overrides for the stages that nothing names, from the run that `init_from` names."""
    names = {stage: inherited.get(stage, {}).get("name") for stage in _STAGES}
    # These also stand in for a component of one's own, whose settings then replace theirs.
    others = _STAGES | {"model": "bp", "augment": "none"}
    return [
        f"{stage}={name if name in options(stage) else others[stage]}"
        for stage, name in names.items()
        if not _name(config, stage)
    ]


def _generator_of(run: str | None) -> str:
    """The option that a run's generator was trained with, or the default one."""
    try:
        description = Path(str(run).strip("'\"")).expanduser() / "generator" / "0" / "generator.json"
        return json.loads(description.read_bytes())["settings"]["name"]
    except OSError, ValueError, LookupError, TypeError:  # the augment stage will say what is wrong
        return _STAGES["augment"]


def _fitting(generator: list[str], config: DictConfig) -> list[str]:
    """An input that is no image needs the generator of signal."""
    imageless = generator == ["augment=ddpm"] and _name(config, "input") in _MODEL_FOR
    return ["augment=ddpm_wave"] if imageless else generator


def _name(config: DictConfig, stage: str) -> str:
    """What the config has for a stage, or nothing."""
    return (config.get(stage) or {}).get("name") or (config.get(stage) or {}).get("_target_") or ""


def _resolved(config: DictConfig, group: str) -> dict[str, Any]:
    running = HydraConfig.instance().cfg
    HydraConfig.instance().set_config(config)  # for ${hydra:runtime.cwd} and its like
    try:
        return plain(config[group])
    finally:
        HydraConfig.instance().cfg = running


def _no_such_key(key: str, config: DictConfig, given: dict[str, str]) -> str:
    if "," in given.get(key.split(".")[0], ""):
        return f"The default option has no {key}. To set it on each swept one, write ++{key}."
    node: Any = OmegaConf.to_container(config)
    path = []
    for part in key.split(".")[:-1]:
        if isinstance(node.get(part), dict):
            node = node[part]
            path.append(part)
    owner = f" of {'.'.join(path)}" if path else ""
    owner += f"={node['name']}" if "name" in node else ""
    valid = ", ".join(own for own in node if own not in ("name", "hydra")) or "none"
    remedy = f" Or name another option, with {path[0]}=." if path else ""
    if path and path[0] in ("trainer", "callbacks", "logger"):
        remedy = f" To add one, write +{key}."
    return f"{key} is not a setting. Valid keys{owner}: {valid}.{remedy}"


def preset_overrides(config: Settings) -> list[str]:
    """What the preset adds for this case under this budget."""
    case: Settings = {}
    if config["case"] is not None:
        if str(config["case"]) not in config["cases"]:
            valid = ", ".join(config["cases"]) or "none without an experiment"
            raise InputError(f"case={config['case']} is unknown. Valid cases: {valid}.")
        case = config["cases"][str(config["case"])]
    budget = config["budget"]["name"]
    return [*config["budgets"].get(budget, []), *case.get("set", []), *case.get(budget, [])]


def recordings_of(data: Settings) -> list[Recording]:
    """Read once for the choice, the run and a sweep's other jobs."""
    return _load(json.dumps(split_settings(Windowing, "data", data)[1], sort_keys=True))


@lru_cache(maxsize=1)
def _load(settings: str) -> list[Recording]:
    return build(Dataset, json.loads(settings)).load()


def best_pipeline(recordings: Sequence[Recording]) -> tuple[list[str], str]:
    """The overrides for the pipeline that measured best on data like this, and the reason."""
    spectrum, physics = ["experiment=auto_spectrum"], ["experiment=auto_physics"]
    if not all(recording.rpm and recording.orders for recording in recordings):
        return spectrum, "the speed and bearing (data.rpm, data.bearing) are not both known"
    labels = {recording.label for recording in recordings}
    if not labels <= {NORMAL, *FAULTS}:
        return spectrum, f"not every class is one of {NORMAL}, {', '.join(FAULTS)}"
    reason = "the speed and bearing are known, so the fault frequencies can be used"
    try:
        if _long_enough(recordings, Order()):
            return physics, reason
        if len(labels) == 1 or _long_enough(recordings, Order(LEAST_REVOLUTIONS)):
            return [*physics, f"input.revolutions={LEAST_REVOLUTIONS}"], f"{reason}, in short windows"
    except InputError:
        if len(labels) == 1:  # only simulated faults could complete this data
            raise
        return spectrum, "the sampling rate is too low to hold the fault frequencies"
    return spectrum, "some recordings hold too few revolutions to resolve the fault frequencies"


def _long_enough(recordings: Sequence[Recording], order: Order) -> bool:
    """Every recording holds a window, and a class's only one can be split in time."""
    span = max(order.window(recording.machine, 0) for recording in recordings)
    return all(
        len(recording) >= span * (3 if len(members) == 1 else 1)
        for members in by_label(recordings).values()
        for recording in members
    )
