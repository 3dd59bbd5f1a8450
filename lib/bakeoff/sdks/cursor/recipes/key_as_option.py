import ctypes
import os

from cursor_sdk import AgentOptions

from ..parts.model import MODEL


def take_secret(name: str) -> str | None:
    """The bridge inherits this environment. Unsetting alone leaves the value in /proc/PID/environ."""
    getenv = ctypes.CDLL(None).getenv
    getenv.restype = ctypes.c_void_p
    if address := getenv(name.encode()):
        ctypes.memset(address, 0, len(ctypes.string_at(address)))
    return os.environ.pop(name, None)


KEY = take_secret("CURSOR_API_KEY")


def start() -> AgentOptions:
    return AgentOptions(model=MODEL, api_key=KEY)
