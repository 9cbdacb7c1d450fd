"""What the Hydra commands share: starting Hydra, a run's folder, and turning bad input into exit status 2."""

import errno
import io
import logging
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from fd.cli.choosing import Chooser
from fd.config import CONF, unknown_option
from fd.errors import InputError
from fd.training.cluster import is_leader


@cache
def _discarded() -> tempfile.TemporaryDirectory:
    """Under torchrun or SLURM every rank runs the command, and only the first one's folder is wanted."""
    return tempfile.TemporaryDirectory(prefix="fd-")


OmegaConf.register_new_resolver(
    "on_leader", lambda path: path if is_leader() else _discarded().name, replace=True
)


def launch(config_name: str, task: Callable[[DictConfig], Any]) -> None:
    os.environ["HYDRA_FULL_ERROR"] = "1"  # hands errors to the code below
    if isinstance(sys.stdout, io.TextIOWrapper):  # a class name need not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    with (
        exit_on_bad_input(),
        patch("hydra._internal.hydra.ConfigLoaderImpl", Chooser),  # Hydra has no other way to take a loader
        patch("argparse.ArgumentParser._check_help", create=True),  # it refuses one of Hydra 1.3's help texts
    ):
        if not is_leader():
            sys.stdout = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115 (for the process's life)
        try:
            hydra.main(str(CONF), config_name, version_base="1.3")(task)()
        except MissingConfigException as error:
            raise unknown_option(error) from error
        except (HydraException, OmegaConfBaseException) as error:
            message = (str(error) or str(error.__cause__)).split("\nSee https")[0].strip()
            if "Parse" in type(error).__name__:
                message += " Put a value with spaces or commas in quotes: \"key='value'\"."
            raise InputError(message) from error


def quieten() -> None:
    """Drops Lightning's lines on the hardware and on why it stopped. Its warnings still show."""
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)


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


def job_folder() -> Path:
    return Path(HydraConfig.get().runtime.output_dir)


def job_overrides() -> dict[str, str]:
    """The command line's, by key."""
    pairs = (override.partition("=") for override in HydraConfig.get().overrides.task)
    return {key.lstrip("+~"): value for key, _, value in pairs}
