"""Builds a dataset, input, augmenter or model from the name in its settings."""

import importlib
import inspect
import pkgutil
from collections.abc import Mapping
from typing import Any, TypeVar

from fd.errors import InputError

T = TypeVar("T")
Settings = Mapping[str, Any]


def find(base: type[T], name: str) -> type[T]:
    """The subclass of `base` defined in the module `name` of the same package as `base`.

    Only fd's own modules can be named, so settings from someone else's model run none of their code.
    """
    package = importlib.import_module(base.__module__.rpartition(".")[0])
    if name in {module.name for module in pkgutil.iter_modules(package.__path__)}:
        module = importlib.import_module(f"{package.__name__}.{name}")
        for _, member in inspect.getmembers(module, inspect.isclass):
            if issubclass(member, base) and member.__module__ == module.__name__:
                return member
    raise InputError(f"{package.__name__} has no {base.__name__.lower()} named {name!r}.")


def build(base: type[T], settings: Settings, *args: Any) -> T:
    """Calls the class that `settings["name"]` names with `args` and the remaining settings."""
    component = find(base, settings["name"])
    keywords = {key: value for key, value in settings.items() if key != "name"}
    signature = inspect.signature(component)
    try:
        signature.bind(*args, **keywords)
    except TypeError as error:
        valid = ", ".join(list(signature.parameters)[len(args) :]) or "none"
        raise InputError(f"{settings['name']}: {error}. Valid keys: {valid}.") from error
    return component(*args, **keywords)
