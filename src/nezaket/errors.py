"""The errors that Nezaket raises on purpose. Each message names the cause and the remedy."""


class NezaketError(Exception):
    """Base of every error that the user can put right."""


class InputError(NezaketError, ValueError):
    """A text, file, option or policy cannot be used."""


class TextTypeError(InputError, TypeError):
    """Something other than a string was given as a text."""


class BundleError(NezaketError):
    """A model bundle is missing, damaged, incomplete or too new."""
