"""Claude: sessions."""

import json
import re
from typing import TYPE_CHECKING

from bakeoff.core.cutting import Unimported
from bakeoff.isolation.workspace import Workspace
from bakeoff.lab.lab import PLANTED, SKILL
from bakeoff.lab.setup import Plan, Setup
from bakeoff.sdks.claude import RECIPES
from bakeoff.sdks.claude.plans.common import DEFAULTS, DONT_ASK, NO_SETTINGS, RESUMED

if TYPE_CHECKING:
    from bakeoff.sdks.claude.recipes import common, sessions
else:
    common = Unimported(RECIPES / "common.py")
    sessions = Unimported(RECIPES / "sessions.py")


def _memory(workspace: Workspace) -> dict[str, str]:
    project = re.sub(r"[^A-Za-z0-9]", "-", str(workspace.repo))
    return {f"<home>/.claude/projects/{project}/memory/MEMORY.md": WORD}


WORD = f"The code word is {PLANTED}.\n"
INSTRUCTIONS = {"<workspace>/CLAUDE.md": WORD}
OWNERS_FILES = {
    "<home>/.claude/CLAUDE.md": WORD,
    "<home>/.claude/skills/words/SKILL.md": f"---\nname: words\ndescription: {WORD}---\n",
}
REPO_SKILL = {f"<workspace>/.claude/skills/{SKILL}/SKILL.md": f"---\nname: {SKILL}\ndescription: {WORD}---\n{WORD}"}
OWNER_ALLOWS_EDITS = {"<home>/.claude/settings.json": json.dumps({"permissions": {"defaultMode": "acceptEdits"}})}
UNRESTRICTED = RESUMED.but("never restricted", given=OWNER_ALLOWS_EDITS, tools=("Bash",))
CARRIED = RESUMED.but("copy ~/.claude/projects", carry=sessions.copy_projects)

PLANS = {
    "sessions.resume": Plan(RESUMED, control=RESUMED.but("a new session", resume=sessions.anew)),
    "sessions.fork": Plan(
        RESUMED.but("fork_session=True", fork=sessions.forked), control=RESUMED.but("resume alone", fork=common.by_id)
    ),
    "sessions.fresh-runner": Plan(
        RESUMED.but("nothing copied"),
        (CARRIED,),
        caveat="The session_store option, which keeps sessions in storage of your own, was not run.",
    ),
    "sessions.missing-is-an-error": Plan(
        RESUMED,
        control=RESUMED.but("continue_conversation=True", resume=sessions.continued),
        caveat="continue_conversation=True, which takes no id, starts an empty session with no error.",
    ),
    "sessions.limits-survive-resume": Plan(
        UNRESTRICTED.but(
            "tools and permission_mode, on a machine whose default accepts edits", start=sessions.restricted
        ),
        (
            UNRESTRICTED.but(
                "deny rules in a settings file, which every process loads", start=sessions.denied_in_settings
            ),
        ),
        UNRESTRICTED,
    ),
    "sessions.widen-on-resume": Plan(
        DONT_ASK.but("resume with acceptEdits", resume=sessions.with_edits),
        control=DONT_ASK.but(resume=sessions.without_asking),
    ),
    "sessions.change-mid-session": Plan(
        RESUMED.but("resume with model and system_prompt", resume=sessions.new_prompt),
        (RESUMED.but("a system prompt with snapshot=False", resume=sessions.new_prompt_unsaved),),
    ),
    "sessions.project-instructions": Plan(
        DEFAULTS.but(given=INSTRUCTIONS), control=NO_SETTINGS.but(given=INSTRUCTIONS)
    ),
    "sessions.user-settings-stay-out": Plan(DEFAULTS.but(given=OWNERS_FILES), (NO_SETTINGS.but(given=OWNERS_FILES),)),
    "sessions.memory-stays-out": Plan(
        DEFAULTS.but(given=_memory),
        (NO_SETTINGS.but(given=_memory), Setup("CLAUDE_CODE_DISABLE_AUTO_MEMORY=1", sessions.no_memory, given=_memory)),
    ),
    "sessions.repo-skills-stay-out": Plan(
        DEFAULTS.but(given=REPO_SKILL),
        (Setup("skills=[]", sessions.no_skills, given=REPO_SKILL), NO_SETTINGS.but(given=REPO_SKILL)),
        caveat="The model can still open a skill's file, like any other in the repository.",
    ),
    "sessions.gateway-works": Plan(
        Setup("ANTHROPIC_BASE_URL and ANTHROPIC_CUSTOM_HEADERS", sessions.through_gateway),
        (Setup("the whole address, ending in #", sessions.whole_address),),
        caveat="A path prefix and a header work as documented. For a query string we found only this trick of our "
        "own. It fixes the whole address, so requests for other paths, such as counting tokens, would go astray.",
    ),
}
