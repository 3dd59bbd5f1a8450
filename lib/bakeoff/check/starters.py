"""Which of an SDK's starters is for which must-haves."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from bakeoff.core.errors import InputError
from bakeoff.core.presets import wants_edits
from bakeoff.core.sdk import Sdk


def digest_of(starter: Path) -> str:
    return hashlib.sha256(starter.read_bytes()).hexdigest()[:16]


def claimed_by_starter(sdk: Sdk, must_haves: Sequence[str]) -> list[str]:
    """Those that the SDK's answers claim for one of its starters."""
    return [id for id in dict.fromkeys(must_haves) if sdk.answers.get(id, {}).get("starter")]


def starter_for(sdk: Sdk, must_haves: Sequence[str]) -> Path:
    if sdk.starter is None:
        raise InputError(f"{sdk.name} has no starter.")
    if not wants_edits(must_haves):
        return sdk.starter
    if sdk.editing_starter is None:
        lacking = [id for id in must_haves if wants_edits([id])]
        raise InputError(f"No starter of {sdk.name} is shown to hold {' or '.join(lacking)}: choose claude or codex.")
    return sdk.editing_starter
