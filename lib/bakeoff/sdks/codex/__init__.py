"""The Codex SDK."""

import json
import os
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

from bakeoff.core.cutting import Unimported
from bakeoff.core.recipe import Recipe
from bakeoff.core.sdk import DUMMY_KEY, Connection, Sdk, Task
from bakeoff.isolation.sandbox import start_failure

RECIPES = Path(__file__).with_name("recipes")
_STARTER = Unimported(RECIPES.with_name("starter.py"))
_COMMON, _TRIAGE = Unimported(RECIPES / "common.py"), Unimported(RECIPES / "triage.py")


def binary() -> str:
    return str(metadata.distribution("openai-codex-cli-bin").locate_file("codex_cli_bin/bin/codex"))


class Codex(Sdk):
    name = "codex"
    title = "Codex SDK"
    distribution = "openai-codex"
    driver = "bakeoff.sdks.codex.driver"
    folder = __name__
    starter = RECIPES.with_name("starter.py")
    main = _COMMON.main
    colour = "#0072B2"
    credentials = ("CODEX_API_KEY", "OPENAI_API_KEY")
    endpoint_variables = ("OPENAI_BASE_URL",)
    price_provider = "openai"
    reports_each_response = True

    def triage(self, task: Task, session_id: str | None = None) -> Recipe:
        confine = {} if task.confinement else {"confine": _TRIAGE.no_commands}
        return self.fill_in(
            task, {"start": _STARTER.start, "turn": _STARTER.turn, **confine}, _TRIAGE.resume, session_id
        )

    def offline(self, url: str, home: Path) -> Connection:
        return self.live({"CODEX_API_KEY": DUMMY_KEY, "OPENAI_BASE_URL": f"{url}/v1"}, home)

    def redirected(self, url: str, home: Path) -> Mapping[str, str]:
        return {**self.offline(url, home).environment, "OPENAI_API_KEY": DUMMY_KEY}

    def live(self, caller: Mapping[str, str], home: Path) -> Connection:
        key = caller.get("CODEX_API_KEY") or caller["OPENAI_API_KEY"]
        url = caller.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"
        # Codex ignores both variables unless a provider names them, so the fresh home gets one in place of a login.
        provider = f"""model_provider = "bakeoff"
model_providers.bakeoff.name = "bakeoff"
model_providers.bakeoff.base_url = {json.dumps(url)}
model_providers.bakeoff.wire_api = "responses"
model_providers.bakeoff.env_key = "CODEX_API_KEY"
features.plugins = false
"""
        config = home / ".codex" / "config.toml"
        config.parent.mkdir(exist_ok=True)
        present = config.read_text(encoding="utf-8") if config.exists() else ""
        # An earlier session in this home may have had another server.
        ours = ("model_provider =", "model_providers.bakeoff.", "features.plugins =")
        rest = [line for line in present.splitlines(keepends=True) if not line.startswith(ours)]
        config.write_text(provider + "".join(rest), encoding="utf-8")
        return Connection({"CODEX_API_KEY": key, "OPENAI_BASE_URL": url, "CODEX_HOME": str(config.parent)})

    def sandbox_broken(self) -> str | None:
        return start_failure((binary(), "sandbox", "--", "true"), os.environ.get("PATH", os.defpath))


SDK = Codex()
