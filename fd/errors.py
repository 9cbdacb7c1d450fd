"""The errors that a user can act on."""

import math
from numbers import Real


class InputError(ValueError):
    """A bad file or setting. The message names it, the cause and the remedy; commands exit 2."""


class UntrustedCode(InputError):
    """Stored settings name outside code that is not trusted, or not installed."""


def require_count(key: str, value: object, least: int = 1) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or value < least:
        raise InputError(f"{key}={value}: give a whole number of at least {least}.")


def require_number(key: str, value: object, least: float = -math.inf) -> None:
    if isinstance(value, bool) or not isinstance(value, int | float) or not least <= value < math.inf:
        raise InputError(f"{key}={value}: give a number{f' of at least {least:g}' * math.isfinite(least)}.")


def require_within(key: str, value: object, bounds: tuple[float, float]) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not bounds[0] <= float(value) <= bounds[1]:
        shown = f"{value:g}" if isinstance(value, float) else repr(value)
        raise InputError(f"{key} is {shown}. Give a number from {bounds[0]:,} to {bounds[1]:,}.")


def missing_extra(what: str, extra: str, error: ImportError) -> InputError:
    return InputError(f'{what} needs {error.name}. In the checkout, run: pip install ".[{extra}]"')
