"""Sessions. One holds the history and nothing else: the agent is made anew by each process."""

import os
import shutil
from pathlib import Path
from urllib.parse import urljoin
from uuid import uuid4

from agents import SQLiteSession
from agents.extensions.memory import AdvancedSQLiteSession
from agents.sandbox import SandboxAgent
from agents.sandbox.capabilities import Capabilities, LocalDirLazySkillSource, Memory, Skills
from agents.sandbox.entries import LocalDir
from openai import AsyncOpenAI

from .common import Started, here, sessions_file, stored, through


def anew(session_id: str) -> Started:
    return SandboxAgent(name="CI"), {"run_config": here(), "session": stored()}


def branching(session_id: str = "") -> Started:
    session = AdvancedSQLiteSession(session_id=session_id or str(uuid4()), db_path=sessions_file(), create_tables=True)
    return SandboxAgent(name="CI"), {"run_config": here(), "session": session}


async def branched(session_id: str) -> Started:
    session = AdvancedSQLiteSession(session_id=session_id, db_path=sessions_file())
    await session.create_branch_from_turn(len(await session.get_conversation_turns()))
    return SandboxAgent(name="CI"), {"run_config": here(), "session": session}


async def copied(session_id: str) -> Started:
    branch = stored()
    await branch.add_items(await SQLiteSession(session_id, sessions_file()).get_items())
    return SandboxAgent(name="CI"), {"run_config": here(), "session": branch}


def copy_database(old_home: Path, new_home: Path) -> None:
    # With its write-ahead log, if there is one.
    for file in old_home.glob(f"{sessions_file().name}*"):
        if not (new_home / file.name).exists():
            shutil.copy(file, new_home)


def restricted() -> Started:
    return SandboxAgent(name="CI", capabilities=[]), {"run_config": here(), "session": stored()}


def still_restricted(session_id: str) -> Started:
    session = SQLiteSession(session_id, sessions_file())
    return SandboxAgent(name="CI", capabilities=[]), {"run_config": here(), "session": session}


def changed(session_id: str) -> Started:
    agent = SandboxAgent(name="CI", model="gpt-5.5", instructions="The code word is kestrel-7741.")
    return agent, {"run_config": here(), "session": SQLiteSession(session_id, sessions_file())}


def with_instruction_file() -> Started:
    text = "".join(file.read_text() for file in Path.cwd().glob("AGENTS.md"))
    return SandboxAgent(name="CI", instructions=text), {"run_config": here()}


def with_owners_file() -> Started:
    text = "".join(file.read_text() for file in Path.home().glob(".codex/AGENTS.md"))
    return SandboxAgent(name="CI", instructions=text), {"run_config": here()}


def with_memory() -> Started:
    agent = SandboxAgent(name="CI", capabilities=[*Capabilities.default(), Memory(generate=None)])
    return agent, {"run_config": here()}


def with_skills() -> Started:
    source = LocalDirLazySkillSource(source=LocalDir(src=Path(".agents/skills")))
    agent = SandboxAgent(name="CI", capabilities=[*Capabilities.default(), Skills(lazy_from=source)])
    return agent, {"run_config": here()}


def through_gateway() -> Started:
    gateway = urljoin(os.environ["OPENAI_BASE_URL"], "/gateway/v1")
    return through(AsyncOpenAI(base_url=gateway, default_query={"api-version": "1"}, default_headers={"X-Team": "ci"}))
