"""A reader's own function in a worker. The SDKs' part is tested by running the notebook, in test_layers."""

import json
import os
import threading
import urllib.request

import pytest

from bakeoff import Call, InputError, Workbook


@pytest.fixture
def book(results):
    return Workbook(out=results.path)


def test_the_function_gets_a_dummy_key_a_fresh_home_and_none_of_our_settings(book, vendor, monkeypatch):
    server = vendor()
    monkeypatch.setenv("OUR_SETTING", "1")

    def look():
        return dict(os.environ) | {"process": os.getpid()}

    run, ours = book.wiretap("codex", look), look()
    assert ours["OPENAI_API_KEY"] == server.key and "OUR_SETTING" in ours
    assert server.key not in json.dumps(run.value) and "OUR_SETTING" not in run.value
    assert all(run.value[name] != ours[name] for name in ("HOME", "OPENAI_BASE_URL", "HTTPS_PROXY", "process"))
    assert run.process == run.value["process"]


def test_each_agent_has_its_own_script_and_prints_fall_between_the_requests(book):
    def converse():
        for instructions in ("You are bob. Ask ann.", "You are ann.", "You are joanna.", "You are bob."):
            print("before", end=" ")
            print(instructions)
            said = [{"role": "user", "content": "<b>Hi"}, {"role": "assistant", "content": [{"text": "Earlier."}]}]
            body = json.dumps({"model": "m", "instructions": instructions, "input": said}).encode()
            urllib.request.urlopen(f"{os.environ['OPENAI_BASE_URL']}/responses", body).close()

    run = book.wiretap("codex", converse, {"ann": "Ann's.", "bob": ["Bob's.", Call("absent")]})
    assert [moment.kind for moment in run.moments] == ["printed", "request"] * 4
    assert run.printed[1] == "before You are ann."
    assert [(request.agent, request.text) for request in run.requests] == [
        ("bob", "says: Bob's."),
        ("ann", "says: Ann's."),
        ("an agent with no script", "says: Done."),
        ("bob", "says: I was not offered a tool for that: absent."),
    ]
    assert run.requests[0].held == [("user", "<b>Hi"), ("assistant", "Earlier.")]
    assert "<b>Hi" not in run.html() and "&lt;b&gt;Hi" in run.html() and len(run.to_frame()) == 8
    assert "no definition" in run.tool("absent").html()


def test_an_error_or_a_crash_is_never_shown_as_a_result(book):
    def raises():
        raise KeyError("lost")

    def dies():
        os._exit(3)

    raised, died = book.wiretap("codex", raises), book.wiretap("codex", dies)
    assert raised.error == "KeyError: 'lost'" and died.error.startswith("the worker ended early")
    assert not any("It returned" in view.html() for run in (raised, died) for view in (run, run.tool("any")))


def test_bad_input_is_refused(book):
    lock = threading.Lock()

    async def program(limit=1):
        pass

    def unsendable():
        return lock

    for arguments, keywords, words in (
        (("codex", program()), {}, "without calling it"),
        (("codex", program), {"limt": 2}, "limt"),
        (("codex", program, [3]), {}, "not 3"),
        (("codex", unsendable), {}, "can't be sent"),
        (("cursor", program), {}, "no wire"),
    ):
        with pytest.raises(InputError, match=words):
            book.wiretap(*arguments, **keywords)
