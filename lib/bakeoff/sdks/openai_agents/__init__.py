"""The OpenAI Agents SDK: an agent loop, where the others are harnesses."""

from collections.abc import Mapping
from pathlib import Path

from bakeoff.core.recipe import Recipe
from bakeoff.core.sdk import DUMMY_KEY, Connection, Sdk, Task, pick
from bakeoff.isolation import sandbox

#: Otherwise it sends each prompt and tool result to OpenAI, whatever the model's address is.
_NO_TRACING = {"OPENAI_AGENTS_DISABLE_TRACING": "1"}


class OpenAIAgents(Sdk):
    name = "openai-agents"
    title = "OpenAI Agents SDK"
    distribution = "openai-agents"
    extra = "openai-agents"
    driver = "bakeoff.sdks.openai_agents.driver"
    folder = __name__
    starter_parts = ("isolation/bubblewrap.py",)
    colour = "#8E5BB5"
    credentials = ("OPENAI_API_KEY",)
    endpoint_variables = ("OPENAI_BASE_URL", "OPENAI_DEFAULT_MODEL")
    efforts = ("default", "none", "minimal", "low", "medium", "high", "xhigh")
    price_provider = "openai"
    reports_each_response = True

    def triage(self, task: Task, session_id: str | None = None) -> Recipe:
        swaps = ["history = stored", *(() if task.confinement else ["tools = no_tools"])]
        # The meter stops a run at the first response past the limit, and a rehearsal needs two.
        return self.from_starter(task, session_id, *swaps, MAX_TURNS=task.limits.turns + 1)

    def offline(self, url: str, home: Path) -> Connection:
        # Nothing uses TLS offline, and each client would load every root certificate once for each proxy variable.
        return Connection({**self.redirected(url, home), **_NO_TRACING, "SSL_CERT_DIR": str(home)})

    def redirected(self, url: str, home: Path) -> Mapping[str, str]:
        return {"OPENAI_API_KEY": DUMMY_KEY, "OPENAI_BASE_URL": f"{url}/v1"}

    def live(self, caller: Mapping[str, str], home: Path) -> Connection:
        return Connection(pick(caller, *self.credentials, *self.endpoint_variables) | _NO_TRACING)

    def sandbox_broken(self) -> str | None:
        """It has none of its own, so its triage needs ours."""
        return sandbox.unavailable()


SDK = OpenAIAgents()
