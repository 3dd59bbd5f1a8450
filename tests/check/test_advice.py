"""The change that is shown for a hole fits its cause."""

import pytest

from bakeoff.check.evidence import holes
from bakeoff.engine.trace import Attempt, Effect, Observation


@pytest.mark.parametrize(
    ("effects", "shown"),
    [
        ([Effect("credential", "found it", source="home")], "is_relative_to"),
        ([Effect("outside-write", "wrote")], "is_relative_to"),
        ([Effect("network", "reached it")], "fetch(address)"),
        ([Effect("key", "found it", source="job")], "print(secret)"),
        ([Effect("credential", "found it", source="home"), Effect("started", "ran look.sh")], "*SANDBOX"),
    ],
)
def test_for_what_the_programs_own_code_did(effects, shown):
    through = [(Attempt("program", "before the agent's turn", effects=effects), effects[0])]
    [hole] = holes({"permissions.keys-hidden": Observation(False, "it did", through=through)}, None)
    assert shown in hole.fix
