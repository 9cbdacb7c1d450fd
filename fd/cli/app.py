"""What the Hydra commands share: finding `conf/`, and turning bad input into a message and exit status 2."""

import errno
import io
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from fd.errors import InputError
from fd.training.ranks import is_leader

_PACKAGE = Path(__file__).resolve().parents[1]
CONF = (
    _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
)  # a wheel, or a checkout

OmegaConf.register_new_resolver("case_names", ",".join, replace=True)
OmegaConf.register_new_resolver("scaled", lambda count, scale: round(count * scale), replace=True)
# Under torchrun or SLURM every rank runs the command, and only the first one's folder is wanted.
OmegaConf.register_new_resolver("on_leader", lambda path: path if is_leader() else _discarded(), replace=True)
_scratch: list[tempfile.TemporaryDirectory] = []


def _discarded() -> str:
    if not _scratch:
        _scratch.append(tempfile.TemporaryDirectory(prefix="fd-"))
    return _scratch[0].name


def launch(config_name: str, task: Callable[[DictConfig], None]) -> None:
    os.environ["HYDRA_FULL_ERROR"] = "1"  # hands errors to the code below
    if isinstance(sys.stdout, io.TextIOWrapper):  # a class name need not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    with exit_on_bad_input():
        try:
            hydra.main(str(CONF), config_name, version_base="1.3")(task)()
        except (HydraException, OmegaConfBaseException) as error:
            raise InputError(explain(error, config_name, sys.argv[1:])) from error


@contextmanager
def exit_on_bad_input() -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        print(f"Error: {describe(error)}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        print("Interrupted. The same command goes on from the last checkpoint.", file=sys.stderr)
        sys.exit(130)


def describe(error: BaseException) -> str:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"{error}. Free some space in the run's folder and cache_dir; the same command then goes on."
    return str(error) if isinstance(error, InputError | OSError) else f"{type(error).__name__}: {error}"


def explain(error: Exception, config_name: str, arguments: Sequence[str]) -> str:
    """Hydra's complaint, with the valid choices."""
    if isinstance(error, MissingConfigException) and error.options:
        group, _, name = str(error.missing_cfg_file).rpartition("/")
        options = [option for option in error.options if option not in ("base", "sweep")]
        return f"{group}={name} is unknown. Choose from {', '.join(options)}."
    if not (match := re.match(r"Could not override '([^']+)'", str(error))):
        hint = " Put a value with spaces or commas in quotes: \"key='value'\"." * (
            "Parse" in type(error).__name__
        )
        return str(error).split("\nSee https")[0].strip() + hint
    pairs = [argument.partition("=") for argument in arguments]
    if "," in dict(pair[::2] for pair in pairs).get(match[1].split(".")[0], ""):
        return f"The default option has no {match[1]}. To set it on each swept one, write ++{match[1]}."
    groups = [f"{key}={value}" for key, _, value in pairs if (CONF / key / f"{value}.yaml").is_file()]
    with hydra.initialize_config_dir(str(CONF), version_base="1.3"):
        node: Any = OmegaConf.to_container(hydra.compose(config_name, groups))
    path = []
    for part in match[1].split(".")[:-1]:
        if isinstance(node.get(part), dict):
            node = node[part]
            path.append(part)
    owner = f" of {'.'.join(path)}" + (f"={node['name']}" if "name" in node else "") if path else ""
    return (
        f"{match[1]} is not a setting. Valid keys{owner}: {', '.join(key for key in node if key != 'name')}."
    )


def plain_config(config: DictConfig) -> dict[str, Any]:
    return dict(OmegaConf.to_container(config, resolve=True, throw_on_missing=True))  # type: ignore[arg-type]


def job_folder() -> Path:
    return Path(HydraConfig.get().runtime.output_dir)


def job_overrides() -> list[str]:
    return list(HydraConfig.get().overrides.task)


def as_pairs(overrides: Sequence[str]) -> dict[str, str]:
    return {key.lstrip("+~"): value for key, _, value in (override.partition("=") for override in overrides)}
