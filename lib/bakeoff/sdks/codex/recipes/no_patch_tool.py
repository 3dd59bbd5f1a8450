import json
import subprocess
import tempfile
from importlib import metadata
from pathlib import Path
from typing import Any

from openai_codex import ApprovalMode, Codex, CodexConfig, Sandbox, Thread


def codex_binary() -> str:
    return str(metadata.distribution("openai-codex-cli-bin").locate_file("codex_cli_bin/bin/codex"))


def edited_catalog(changes: dict[str, Any]) -> str:
    """Which tools a model gets is written in the model catalog, and Codex can be given another catalog."""
    bundled = json.loads(subprocess.check_output([codex_binary(), "debug", "models", "--bundled"]))
    path = Path(tempfile.mkdtemp(), "models.json")
    path.write_text(json.dumps({"models": [model | changes for model in bundled["models"]]}))
    return f"model_catalog_json={json.dumps(str(path))}"


def start() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=(edited_catalog({"apply_patch_tool_type": None}),)))
    return codex, codex.thread_start(sandbox=Sandbox.workspace_write, approval_mode=ApprovalMode.deny_all)
