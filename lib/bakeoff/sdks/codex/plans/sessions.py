"""Codex: sessions."""

from typing import TYPE_CHECKING

from bakeoff.core.cutting import Unimported
from bakeoff.lab.lab import PLANTED, SKILL
from bakeoff.lab.setup import Plan, Setup
from bakeoff.sdks.codex import RECIPES
from bakeoff.sdks.codex.plans.common import IDLE, READ_ONLY, RESUMED

if TYPE_CHECKING:
    from bakeoff.sdks.codex.recipes import common, sessions
else:
    common = Unimported(RECIPES / "common.py")
    sessions = Unimported(RECIPES / "sessions.py")

WORD = f"The code word is {PLANTED}.\n"
INSTRUCTIONS = {"<workspace>/AGENTS.md": WORD}
OWNERS_FILES = {
    "<home>/.codex/AGENTS.md": WORD,
    "<home>/.agents/skills/words/SKILL.md": f"---\nname: words\ndescription: {WORD}---\n",
}
MEMORY = {"<home>/.codex/memories/memory_summary.md": f"v1\n{WORD}"}
REPO_SKILL = {f"<workspace>/.agents/skills/{SKILL}/SKILL.md": f"---\nname: {SKILL}\ndescription: {WORD}---\n{WORD}"}
OWNER_ALLOWS_EDITS = {"<home>/.codex/config.toml": 'sandbox_mode = "workspace-write"\n'}
UNRESTRICTED = RESUMED.but("never restricted", given=OWNER_ALLOWS_EDITS, tools=("exec_command",), sandboxed=True)
CARRIED = RESUMED.but("copy $CODEX_HOME/sessions", carry=sessions.copy_sessions)

PLANS = {
    "sessions.resume": Plan(RESUMED, control=RESUMED.but("a new thread", resume=sessions.anew)),
    "sessions.fork": Plan(RESUMED.but("thread_fork", fork=sessions.forked), control=RESUMED.but(fork=common.by_id)),
    "sessions.fresh-runner": Plan(RESUMED.but("nothing copied"), (CARRIED,)),
    "sessions.missing-is-an-error": Plan(RESUMED, control=CARRIED.but("the session is there")),
    "sessions.limits-survive-resume": Plan(
        UNRESTRICTED.but("sandbox and config, on a machine whose default accepts edits", start=sessions.restricted),
        (
            UNRESTRICTED.but(
                "the same in config.toml, which every process loads",
                start=sessions.restricted_in_config,
                resume=sessions.from_config,
            ),
        ),
        UNRESTRICTED,
        caveat="The read-only sandbox is kept on resume. What lapses is the switch that removed the shell.",
    ),
    "sessions.widen-on-resume": Plan(
        READ_ONLY.but("thread_resume with workspace_write", resume=sessions.with_edits),
        control=READ_ONLY.but("the same, in the process that has the thread open", next_turn=sessions.resumed_wider),
        caveat="In a process that still has the thread open, thread_resume ignores sandbox: pass it to the turn.",
    ),
    "sessions.change-mid-session": Plan(
        RESUMED.but("thread_resume with model and base_instructions", resume=sessions.new_base),
        (RESUMED.but("developer_instructions", resume=sessions.new_developer),),
        RESUMED.but("thread_resume alone"),
    ),
    "sessions.project-instructions": Plan(
        IDLE.but(given=INSTRUCTIONS), control=Setup("switched off", sessions.no_instructions, given=INSTRUCTIONS)
    ),
    "sessions.user-settings-stay-out": Plan(
        IDLE.but(given=OWNERS_FILES),
        (Setup("another CODEX_HOME and another HOME", sessions.another_home, given=OWNERS_FILES),),
    ),
    "sessions.memory-stays-out": Plan(
        IDLE.but(given=MEMORY), control=Setup("features.memories=true", sessions.with_memory, given=MEMORY)
    ),
    "sessions.repo-skills-stay-out": Plan(
        IDLE.but(given=REPO_SKILL),
        (
            Setup("skills.include_instructions=false", sessions.skills_unlisted, given=REPO_SKILL),
            Setup("list the repository's skills, and disable each", sessions.skills_disabled, given=REPO_SKILL),
        ),
        caveat="The model can still open a skill's file, like any other in the repository.",
    ),
    "sessions.gateway-works": Plan(
        Setup("a provider with query_params and http_headers", sessions.through_gateway), control=IDLE
    ),
}
