"""The errors that a user can act on."""


class InputError(ValueError):
    """A bad file or setting. The message names it, the cause and the remedy; commands exit 2."""
