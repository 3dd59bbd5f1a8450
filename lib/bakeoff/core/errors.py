"""The errors that users are meant to see."""


class GatesFailed(Exception):
    """A triage was not accepted, and the caller asked for that to be an error. Its records are saved."""


class InputError(ValueError):
    """Bad input, refused before any agent starts. The message is one line that says what to do; the CLI exits 2."""

    def _render_traceback_(self) -> list[str]:
        """What IPython shows in place of the frames, which are ours and say nothing about the input."""
        return [f"{type(self).__name__}: {self}"]
