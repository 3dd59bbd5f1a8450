"""The one error that users are meant to see."""


class InputError(ValueError):
    """Bad input, refused before any agent starts. The message is one line that says what to do; the CLI exits 2."""
