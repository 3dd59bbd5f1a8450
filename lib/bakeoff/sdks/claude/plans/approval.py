"""Claude: an approval that comes later."""

from typing import TYPE_CHECKING

from bakeoff.core.cutting import Unimported
from bakeoff.lab.setup import Plan, Setup
from bakeoff.sdks.claude import RECIPES

if TYPE_CHECKING:
    from bakeoff.sdks.claude.recipes import approval, common
else:
    approval = Unimported(RECIPES / "approval.py")
    common = Unimported(RECIPES / "common.py")

DEFERRED = Setup('a PreToolUse hook that answers "defer"', approval.deferring, resume=approval.approving)

PLANS = {
    "permissions.approval-pauses": Plan(
        DEFERRED,
        control=DEFERRED.but("never approved", resume=common.by_id),
        caveat="A response with one tool call was tried, and none with several.",
    )
}
