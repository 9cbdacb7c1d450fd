"""Runs a script in a process of its own, forked from one that has imported the slow libraries already."""

import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

_CONTEXT = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
_CONTEXT.set_forkserver_preload(
    ["pytorch_lightning", "diffusers.models.unets.unet_2d", "sklearn.ensemble", "scipy.signal", "hydra"]
)


def _run(arguments, folder, variables, outputs):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    for number, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
    sys.argv = arguments
    runpy.run_path(arguments[0], run_name="__main__")


def run_forked(arguments, folder, timeout):
    with tempfile.TemporaryDirectory() as scratch:
        outputs = [Path(scratch, name) for name in ("stdout", "stderr")]
        process = _CONTEXT.Process(target=_run, args=(arguments, folder, dict(os.environ), outputs))
        process.start()
        process.join(timeout)
        process.kill()
        return subprocess.CompletedProcess(arguments, process.exitcode, *(own.read_text() for own in outputs))
