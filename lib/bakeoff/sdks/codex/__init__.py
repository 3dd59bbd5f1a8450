"""The Codex SDK."""

import json
import os
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from urllib.parse import parse_qsl

from bakeoff.core.recipe import Recipe
from bakeoff.core.sdk import DUMMY_KEY, Connection, Sdk, Task
from bakeoff.isolation.sandbox import start_failure
from bakeoff.sdks.codex import mount_points


def binary() -> str:
    return str(metadata.distribution("openai-codex-cli-bin").locate_file("codex_cli_bin/bin/codex"))


class Codex(Sdk):
    name = "codex"
    title = "Codex SDK"
    distribution = "openai-codex"
    driver = "bakeoff.sdks.codex.driver"
    folder = __name__
    colour = "#0072B2"
    credentials = ("CODEX_API_KEY", "OPENAI_API_KEY")
    endpoint_variables = ("OPENAI_BASE_URL",)
    efforts = ("none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra")
    price_provider = "openai"
    reports_each_response = True

    def triage(self, task: Task, session_id: str | None = None) -> Recipe:
        return self.from_starter(task, session_id, *(() if task.confinement else ["confine = no_commands"]))

    def offline(self, url: str, home: Path) -> Connection:
        return self.live({"CODEX_API_KEY": DUMMY_KEY, "OPENAI_BASE_URL": f"{url}/v1"}, home)

    def redirected(self, url: str, home: Path) -> Mapping[str, str]:
        return {**self.offline(url, home).environment, "OPENAI_API_KEY": DUMMY_KEY}

    def live(self, caller: Mapping[str, str], home: Path) -> Connection:
        mount_points.keep_until_exit()
        key = caller.get("CODEX_API_KEY") or caller["OPENAI_API_KEY"]
        url, _, query = (caller.get("OPENAI_BASE_URL") or "https://api.openai.com/v1").partition("?")
        fields = {"base_url": url, "wire_api": "responses", "env_key": "CODEX_API_KEY"}
        # Codex adds its path to the end of base_url, so Azure's ?api-version= has to be given apart.
        fields |= {f"query_params.{json.dumps(name)}": value for name, value in parse_qsl(query)}
        # Codex ignores both variables unless a provider names them, so the fresh home gets one in place of a login.
        # The recipes' own provider, `ci`, takes its query from here.
        provider = 'model_provider = "bakeoff"\nfeatures.plugins = false\n' + "".join(
            f"model_providers.{name}.{field} = {json.dumps(value)}\n"
            for name in (("bakeoff", "ci") if query else ("bakeoff",))
            for field, value in ({"name": name} | fields).items()
        )
        config = home / ".codex" / "config.toml"
        config.parent.mkdir(exist_ok=True)
        present = config.read_text(encoding="utf-8") if config.exists() else ""
        # An earlier session in this home may have had another server.
        ours = ("model_provider =", "model_providers.bakeoff.", "model_providers.ci.", "features.plugins =")
        rest = [line for line in present.splitlines(keepends=True) if not line.startswith(ours)]
        config.write_text(provider + "".join(rest), encoding="utf-8")
        return Connection({"CODEX_API_KEY": key, "OPENAI_BASE_URL": url, "CODEX_HOME": str(config.parent)})

    def sandbox_broken(self) -> str | None:
        return start_failure((binary(), "sandbox", "--", "true"), os.environ.get("PATH", os.defpath))


SDK = Codex()
