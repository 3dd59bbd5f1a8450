"""The script reads an errno only where it is a word of its own."""

import pytest

from bakeoff.triage.script.diagnosis import _INFRA


@pytest.mark.parametrize(
    "line",
    [
        "ModuleNotFoundError: No module named 'rates'",
        "FileNotFoundError: rates.csv",
        "FAILED test_reconnect",
        "DatabaseConnectorError: bad argument",
        "TypeError: fileAccess is not a function",
        "NameError: removeNoSpc",
    ],
)
def test_a_name_that_holds_an_errno_is_no_fault_of_the_machine(line):
    assert not _INFRA.search(line)


@pytest.mark.parametrize("errno", ["ENOTFOUND", "EAI_AGAIN", "ECONNREFUSED", "ECONNRESET", "ENOSPC", "EACCES"])
def test_an_errno_is(errno):
    assert _INFRA.search(f"code: '{errno}'")
