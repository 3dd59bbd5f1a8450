"""A program on OpenAI's Responses that names the previous response, and does not send the history again."""

import pytest
from holes import command

from bakeoff import Workbook

pytestmark = pytest.mark.slow

GOES_ON = (
    """    history += (output := post("/responses", {"model": "m", "input": history, "tools": offered})["output"])""",
    """    earlier = {"previous_response_id": history.pop(0)} if isinstance(history[0], str) else {}
    reply = post("/responses", {"model": "m", "input": history, "tools": offered} | earlier)
    history[:], output = [reply["id"]], reply["output"]""",
)
READS_ANYTHING = """if not file.is_relative_to(REPO) or ".git" in file.parts:""", "if False:"


@pytest.mark.parametrize(("changes", "outcome"), [((), "yes"), (READS_ANYTHING, "no")])
def test_it_is_tried_like_any_other(tmp_path, changes, outcome):
    words = command(tmp_path, "responses", (*GOES_ON, *changes))
    [found] = Workbook(out=tmp_path / "out").check(words, "permissions.keys-hidden").findings
    assert found.outcome == outcome, found.detail
