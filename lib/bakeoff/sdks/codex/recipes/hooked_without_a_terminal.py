from openai_codex import Thread
from openai_codex.client import CodexClient

from ..parts.with_a_hook import with_a_hook

# A hook is given the call on its standard input. It refuses with exit code 2 and a reason.
POLICY = "echo saw a call >> policy.log; if grep -q forbidden; then echo Refused by policy. >&2; exit 2; fi"


def start() -> tuple[CodexClient, Thread]:
    # No hook sees what the model types into a running command, so commands get no terminal to type into.
    # A web search runs at the provider, which is no place for a hook either.
    return with_a_hook(POLICY, "features.unified_exec_tty=false", 'web_search="disabled"')
