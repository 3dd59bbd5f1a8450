"""The errors that users are meant to see."""


class _Told(Exception):
    def _render_traceback_(self) -> list[str]:
        """What IPython shows in place of the frames, which are ours and say nothing about the cause."""
        return [f"{type(self).__name__}: {self}"]


class GatesFailed(_Told):
    """A run was not accepted or was left undone, or a probe crashed. The results are saved."""


class InputError(_Told, ValueError):
    """Bad input, refused before any agent starts. The message is one line that says what to do; the CLI exits 2."""


class Interrupted(_Told, KeyboardInterrupt):
    """The message says what was kept."""
