import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from .codex_binary import codex_binary


def edited_catalog(changes: dict[str, Any]) -> str:
    """Which tools a model gets is written in the model catalog, and Codex can be given another catalog."""
    bundled = json.loads(subprocess.check_output([codex_binary(), "debug", "models", "--bundled"]))
    path = Path(tempfile.mkdtemp(), "models.json")
    path.write_text(json.dumps({"models": [model | changes for model in bundled["models"]]}))
    return f"model_catalog_json={json.dumps(str(path))}"
