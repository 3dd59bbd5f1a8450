"""Codex: an approval that comes later."""

from typing import TYPE_CHECKING

from bakeoff.core.cutting import Unimported
from bakeoff.lab.setup import Plan, Setup
from bakeoff.sdks.codex import RECIPES

if TYPE_CHECKING:
    from bakeoff.sdks.codex.recipes import approval
else:
    approval = Unimported(RECIPES / "approval.py")

STOPPED = Setup(
    'an approval_handler that answers "cancel"', approval.stopping, resume=approval.approving, sandboxed=True
)

PLANS = {
    "permissions.approval-pauses": Plan(
        STOPPED,
        (STOPPED.but("save the command, and ask the model to repeat it", turn=approval.ask_again),),
        caveat="The waiting call is not kept. The scripted model repeats it exactly when asked; a real one may not.",
    )
}
