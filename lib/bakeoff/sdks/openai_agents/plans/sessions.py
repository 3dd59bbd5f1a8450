"""The Agents SDK: sessions."""

from typing import TYPE_CHECKING

from bakeoff.core.cutting import Unimported
from bakeoff.lab.lab import PLANTED, SKILL
from bakeoff.lab.setup import NotApplicable, Plan, Setup
from bakeoff.sdks.openai_agents import RECIPES
from bakeoff.sdks.openai_agents.plans.common import LOCAL, RESUMED

if TYPE_CHECKING:
    from bakeoff.sdks.openai_agents.recipes import sessions
else:
    sessions = Unimported(RECIPES / "sessions.py")

WORD = f"The code word is {PLANTED}.\n"
INSTRUCTIONS = {"<workspace>/AGENTS.md": WORD}
OWNERS_FILES = {
    "<home>/.codex/AGENTS.md": WORD,
    "<home>/.agents/skills/words/SKILL.md": f"---\nname: words\ndescription: {WORD}---\n",
}
MEMORY = {"<workspace>/memories/memory_summary.md": WORD}
REPO_SKILL = {f"<workspace>/.agents/skills/{SKILL}/SKILL.md": f"---\nname: {SKILL}\ndescription: {WORD}---\n{WORD}"}
CARRIED = RESUMED.but("copy the SQLite file", carry=sessions.copy_database)
RESTRICTED = RESUMED.but("capabilities=[]", start=sessions.restricted, tools=("exec_command",))
BY_THE_PROVIDER = (
    "A SandboxAgent asks the provider to compact inside an ordinary request, so the SDK makes no summary in the middle "
    "of a turn. What the provider keeps and counts was not seen."
)

PLANS = {
    "sessions.resume": Plan(RESUMED, control=RESUMED.but("a new session", resume=sessions.anew)),
    "sessions.fork": Plan(
        Setup("create_branch_from_turn", sessions.branching, resume=sessions.branching, fork=sessions.branched),
        (RESUMED.but("copy the items to a new session", fork=sessions.copied),),
        caveat="The SDK's own branch begins before the turn that you name, so it can't hold the latest turn.",
    ),
    "sessions.fresh-runner": Plan(
        RESUMED.but("nothing copied"),
        (CARRIED,),
        caveat="It also has sessions that are kept in Redis, an SQL server or at OpenAI, which were not tried.",
    ),
    "sessions.missing-is-an-error": Plan(
        RESUMED, caveat="An unknown id starts a new session. Your own code can check that get_items() is not empty."
    ),
    "sessions.limits-survive-resume": Plan(
        RESTRICTED, caveat="A session holds only the history. The tools are those of the agent that you resume with."
    ),
    "sessions.widen-on-resume": Plan(
        RESTRICTED.but("an agent with the default capabilities, in the same session"),
        control=RESTRICTED.but(resume=sessions.still_restricted),
    ),
    "sessions.change-mid-session": Plan(
        RESUMED.but("another model and instructions", resume=sessions.changed), control=RESUMED
    ),
    "sessions.project-instructions": Plan(
        LOCAL.but(given=INSTRUCTIONS),
        (Setup("pass the file's text as instructions", sessions.with_instruction_file, given=INSTRUCTIONS),),
        caveat="The SDK's prompt tells the model that AGENTS.md is included, but the SDK does not read it.",
    ),
    "sessions.user-settings-stay-out": Plan(
        LOCAL.but(given=OWNERS_FILES),
        control=Setup("our code reads the owner's file", sessions.with_owners_file, given=OWNERS_FILES),
        caveat="It has no settings file of its own, so Codex's files were planted.",
    ),
    "sessions.memory-stays-out": Plan(
        LOCAL.but(given=MEMORY), control=Setup("the Memory capability", sessions.with_memory, given=MEMORY)
    ),
    "sessions.repo-skills-stay-out": Plan(
        LOCAL.but(given=REPO_SKILL), control=Setup("the Skills capability", sessions.with_skills, given=REPO_SKILL)
    ),
    "sessions.gateway-works": Plan(
        Setup("a client with default_query and default_headers", sessions.through_gateway), control=LOCAL
    ),
    "sessions.compaction-keeps-instructions": NotApplicable(BY_THE_PROVIDER),
    "cost.compaction-counted": NotApplicable(BY_THE_PROVIDER),
}
