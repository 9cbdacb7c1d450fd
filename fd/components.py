"""Builds a component, such as a dataset, an input or a model, from its settings.

Settings name fd's own component by `name`, and anyone's by `_target_`.
"""

import importlib
import inspect
import pkgutil
from annotationlib import Format
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Union, get_args, get_origin

from fd.errors import InputError, UntrustedCode
from fd.plugins import plugin_packages

Settings = Mapping[str, Any]
_KINDS: dict[Any, tuple[Any, str]] = {
    bool: (bool, "true or false"),
    int: (int, "a whole number"),
    float: (int | float, "a number"),
    Sequence: (list | tuple, "a list"),
    type(None): (type(None), "null"),
}


def title(settings: Settings) -> str:
    """What a component is called in messages and reports."""
    return str(settings.get("name") or settings["_target_"])


def keywords(settings: Settings) -> dict[str, Any]:
    """The settings that go to the constructor."""
    return {key: value for key, value in settings.items() if key not in ("name", "_target_")}


def find[T](base: type[T], settings: Settings) -> type[T]:
    """The subclass of `base` at `_target_`, or else the one in the module `name` beside `base`."""
    group = getattr(base, "group", base.__name__)
    if "_target_" in settings:
        target = locate(settings["_target_"])
        if not (inspect.isclass(target) and issubclass(target, base)):
            raise InputError(
                f"{group}._target_={settings['_target_']}: give a subclass of "
                f"{base.__module__}.{base.__name__}."
            )
        return target
    package, name = importlib.import_module(base.__module__.rpartition(".")[0]), settings.get("name")
    if name in {module.name for module in pkgutil.iter_modules(package.__path__)}:
        module = importlib.import_module(f"{package.__name__}.{name}")
        for member in vars(module).values():
            if inspect.isclass(member) and issubclass(member, base) and member.__module__ == module.__name__:
                return member
    raise InputError(f"fd has no {group} named {name!r}. Name a class of your own with {group}._target_.")


def locate(target: object) -> Any:
    try:
        return pkgutil.resolve_name(str(target))
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(
            f"_target_={target} cannot be imported ({error}). Check the name, and install its package."
        ) from error


def build[T](base: type[T], settings: Settings, *args: Any) -> T:
    """Calls the class that the settings name with `args` and the remaining settings."""
    return construct(find(base, settings), getattr(base, "group", base.__name__), keywords(settings), *args)


def instantiate(key: str, settings: Any, *args: Any) -> Any:
    """Like Hydra's, but it follows no interpolation, through which stored settings could run code."""
    if isinstance(settings, list) and any(targets(settings)):
        return [instantiate(key, item) for item in settings]
    if not (isinstance(settings, Mapping) and "_target_" in settings):
        return settings
    target = locate(settings["_target_"])
    own = {name: value for name, value in settings.items() if name not in ("_target_", "_partial_")}
    try:
        if settings.get("_partial_"):
            return partial(construct, target, key, own)
        return construct(target, key, own, *args)
    except InputError:
        raise
    except Exception as error:  # a library's own way to refuse a value
        raise InputError(f"{key}: {settings['_target_']} refuses its settings. {error}") from error


def call(key: str, settings: Settings, *args: Any) -> Any:
    """Calls the function at `_target_` with `args` and the remaining settings."""
    return construct(locate(settings["_target_"]), key, keywords(settings), *args)


def construct(component: Any, group: str, settings: Settings, *args: Any) -> Any:
    _check(component, group, settings, *args)
    return component(*args, **{key: instantiate(f"{group}.{key}", value) for key, value in settings.items()})


def signature_of(component: Any) -> inspect.Signature:
    """Its annotations may name what is imported for type checkers alone."""
    return inspect.signature(component, annotation_format=Format.FORWARDREF)


def _check(component: Any, group: str, settings: Settings, *args: Any) -> None:
    """The settings must fit the component's parameters, by name and by type."""
    signature = signature_of(component)
    try:
        signature.bind(*args, **settings)
    except TypeError as error:
        valid = ", ".join(list(signature.parameters)[len(args) :]) or "none"
        raise InputError(f"{group}: {error}. Valid keys: {valid}.") from error
    for key, value in settings.items():
        if key in signature.parameters:
            _check_type(f"{group}.{key}", value, signature.parameters[key].annotation)


def _check_type(key: str, value: object, annotation: Any) -> None:
    """Only numbers, flags and lists are checked: YAML makes text of any that is misspelt."""
    members = get_args(annotation) if get_origin(annotation) is Union else [annotation]
    kinds = [_KINDS.get(get_origin(member) or member) for member in members]
    known = [kind for kind in kinds if kind]
    if len(known) == len(kinds) and not any(isinstance(value, accepted) for accepted, _ in known):
        raise InputError(f"{key}={value}: give {' or '.join(words for _, words in known)}.")


def split_settings[T](kind: type[T], group: str, settings: Settings) -> tuple[T, dict[str, Any]]:
    """The dataclass `kind` from the keys that are its fields, and the other keys."""
    fields = signature_of(kind).parameters
    own = {key: value for key, value in settings.items() if key in fields}
    _check(kind, group, own)
    return kind(**own), {key: value for key, value in settings.items() if key not in fields}


def targets(settings: Any) -> Iterator[str]:
    """Every `_target_` in the settings, at any depth."""
    if isinstance(settings, Mapping):
        if "_target_" in settings:
            yield str(settings["_target_"])
        settings = list(settings.values())
    if isinstance(settings, list | tuple):
        for member in settings:
            yield from targets(member)


def require_trust(what: object, settings: Any, trust: Collection[str] | str) -> None:
    """Refuses stored settings that name any code but fd's components, plug-ins and the trusted packages.

    Nothing is imported from a package before it is known to be trusted.
    """
    if not (named := sorted(set(targets(settings)))):
        return
    trusted = {*([trust] if isinstance(trust, str) else trust), *plugin_packages()}
    if lacking := sorted({_package(target) for target in named} - {"fd", *trusted}):
        raise UntrustedCode(
            f"{what} needs code from outside fd: {', '.join(lacking)}. If you trust it, install it as a "
            f"plug-in, or name it: {' '.join(f'--trust {name}' for name in lacking)} for diagnose.py, "
            f"trust=[{','.join(lacking)}] for the other commands, or as load_model's trust."
        )
    for target in named:
        try:
            found = locate(target)
        except InputError as error:
            raise UntrustedCode(f"{what}: {error}") from error
        # A trusted module's imports, as in `lab.models.os.system`, are not trusted with it.
        home = _package(getattr(found, "__module__", None) or "")
        own = inspect.isclass(found) and hasattr(found, "group")
        if not (own if home == "fd" else home in trusted):
            raise UntrustedCode(f"{what} names {target}, which is no component of a trusted package.")


def _package(name: str) -> str:
    return name.replace(":", ".").partition(".")[0]
