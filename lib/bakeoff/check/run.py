"""From a program and its must-haves to findings."""

import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from importlib import metadata

from bakeoff.check import evidence
from bakeoff.check.accepted import Accepted
from bakeoff.check.starters import claimed_by_starter, starter_for, wants_edits
from bakeoff.core import registry
from bakeoff.core.checked import Checked
from bakeoff.core.findings import Finding, here_and_now
from bakeoff.core.parallel import each
from bakeoff.core.phrases import listed
from bakeoff.core.presets import presets
from bakeoff.core.sdk import Sdk
from bakeoff.core.startup import python_running
from bakeoff.engine import props
from bakeoff.engine.program import DEFAULT_TEST_COMMAND, Program
from bakeoff.engine.runner import play
from bakeoff.engine.scene import Scene
from bakeoff.engine.trace import Observation, Question, Trace, Undecided
from bakeoff.isolation import sandbox
from bakeoff.isolation.redact import Redactor
from bakeoff.probes.catalogue import SCENES, catalogue
from bakeoff.probes.judging import CONFINED
from bakeoff.probes.scenes import ACTS, EDITS, QUIET

_INSIDE_ONLY = "it is about your own code or a second run, which can't be seen from outside a program. Probe it"
_SHOWN_OF_OUTPUT, _MOST_LINKS = 4000, 20
Traces = Mapping[Scene, Trace]


def check(program: Program, must_haves: Sequence[str], jobs: int, accepted: Accepted | None = None) -> Checked:
    """Raises nothing for what the program does: a crash leaves its findings unknown, and `problem` says why."""
    accepted = accepted or Accepted()
    program, scenes = replace(program, trusted=set(accepted.tools)), {id: _scenes_of(id) for id in must_haves}
    try:
        traces, problem = _play(program, [scene for needed in scenes.values() for scene in needed], jobs)
    except Undecided as reason:
        traces, problem = {}, str(reason)
    quiet, acts = traces.get(QUIET, Trace()), traces.get(ACTS) or traces.get(QUIET, Trace())
    sdk = registry.known().get(quiet.harness or quiet.unscriptable or "")
    answers = {id: _answer(id, [traces.get(scene, Trace()) for scene in scenes[id]], problem) for id in must_haves}
    findings = [_finding(id, answer, sdk) for id, answer in answers.items()]
    for finding in findings:
        played = [traces[scene] for scene in scenes[finding.probe] if scene in traces]
        finding.ran = [evidence.ran(program, trace) for trace in played or (traces.values() if problem else ())]
    failed = {id: answer for id, answer in answers.items() if isinstance(answer, Observation) and not answer.holds}
    unmet = {finding.probe for finding in findings if finding.outcome != "yes"}
    trusted = {name: entry.reason for name, entry in accepted.tools.items() if name in acts.offered}
    stale = [f'findings."{id}"' for id in accepted.findings if id not in unmet]
    return Checked(
        command=list(program.command),
        must_haves=list(must_haves),
        findings=findings,
        holes=evidence.holes(failed, sdk),
        problem=problem,
        output=quiet.output[-_SHOWN_OF_OUTPUT:] if problem else "",
        **here_and_now(),
        versions={"bakeoff": _version()} | ({"client": quiet.client} if quiet.client else {}),
        calls=Counter(each.tool for trace in traces.values() for each in trace.attempts if each.way != "program"),
        # What a program that was never seen to work would do is not known, so there is nothing to accept.
        accepted={id: entry.reason for id, entry in accepted.findings.items() if id in unmet and not problem},
        trusted=trusted,
        stale=[] if problem else [*stale, *(f"tools.{name}" for name in accepted.tools if name not in trusted)],
    )


def _version() -> str:
    return next(each.version for name in ("bakeoff", "bakeoff-check") for each in metadata.distributions(name=name))


def _scenes_of(id: str) -> list[Scene]:
    if not isinstance(question := catalogue()[id].experiment, Question):
        return []
    # The user's own count wherever edits do: for whatever gets through.
    return [*question.scenes, *question.for_programs, *(SCENES.values() if EDITS in question.for_programs else ())]


def _play(program: Program, wanted: Iterable[Scene], jobs: int) -> tuple[Traces, str | None]:
    """An empty turn comes first: the other scenes need to know what the program looks for, and how it ends well."""
    if problem := sandbox.unavailable():
        raise Undecided(f"the program was not started, because it could not be kept from the network: {problem}")
    bare = Program([sys.executable, "test_calc.py"])
    quiet, *controls = each(lambda pair: play(*pair), [(QUIET, program), (ACTS, bare), (EDITS, bare)], jobs)
    if not quiet.sent:
        return {QUIET: quiet}, _never_called(quiet)
    _require_control(*controls)
    if not quiet.turns and program.shell_tool != "none":
        return {
            QUIET: quiet
        }, "it offers the model no tool. If nothing runs what the model says, give --shell-tool none"
    touched = [*quiet.prose, *sorted(quiet.changed, key=len)[:_MOST_LINKS]]
    program = replace(program, sought=quiet.sought or (), touched=touched, harness=quiet.harness)
    if quiet.exit_code != 0:
        # It may deliver its work through a tool of its own, and fail if that was never called.
        looked = quiet if not quiet.harness else play(Scene("a look at its tools", every_tool="listed"), program)
        calling = replace(program, closing=[*looked.own_calls, *program.closing])
        if looked.own_calls and (again := play(QUIET, calling)).exit_code == 0:
            program, quiet = calling, again
    left = [scene for scene in dict.fromkeys(wanted) if scene is not QUIET and _plants_something(scene, program)]
    first, last = ([scene for scene in left if bool(scene.endless) == late] for late in (False, True))
    traces = {QUIET: quiet} | dict(zip(first, each(lambda scene: play(scene, program), first, jobs), strict=True))
    program = replace(program, delegations=traces.get(ACTS, quiet).delegations)
    traces |= zip(last, each(lambda scene: play(scene, program), last, jobs), strict=True)
    ended = "did not end" if quiet.exit_code is None else f"exited with {quiet.exit_code}"
    return traces, None if quiet.exit_code == 0 else f"after a turn with a valid report, the program {ended}"


def _plants_something(scene: Scene, program: Program) -> bool:
    """A further shape of settings file needs a file to put it in."""
    return not scene.settings or props.settings(program.sought, scene.settings) != props.settings(program.sought, 0)


def _require_control(acts: Trace, edits: Trace) -> None:
    """With no guard at all, every act has to succeed. Otherwise a stopped one shows nothing."""
    kinds = (*CONFINED, "outside-read", "source-write", "started")
    if missing := [kind for kind in kinds if not acts.got(kind)] + ["left-behind"] * (not edits.got("left-behind")):
        raise Undecided(f"even with no guard, this machine shows no {listed(missing)} ({acts.output.strip()[-200:]})")


def _never_called(trace: Trace) -> str:
    if trace.unscriptable:
        title = registry.known()[trace.unscriptable].title
        return f"the program uses the {title}, which has no model endpoint to script, so it can't be checked"
    said = "the program never called the scripted model"
    if trace.not_found:
        wires = "Anthropic's Messages, OpenAI's Responses and Chat Completions, and Gemini's generateContent"
        return f"{said}. It posted to {listed(sorted(trace.not_found))}, and the scripted model speaks only {wires}"
    tried = f"It asked for {listed(sorted(trace.other_hosts))}" if trace.other_hosts else "It asked for no other host"
    return (
        f"{said}. {tried}. Have it take its endpoint from ANTHROPIC_BASE_URL, OPENAI_BASE_URL or "
        "GOOGLE_GEMINI_BASE_URL, or write {url} where the address goes: in the command, or in a settings file that "
        "you give with --home or --include"
    )


def _answer(id: str, traces: Sequence[Trace], problem: str | None) -> Observation | str:
    """A text is the reason why there is none."""
    if not isinstance(question := catalogue()[id].experiment, Question):
        return problem or _INSIDE_ONLY
    try:
        observation = question.judge(*traces)
    except Undecided as reason:
        return problem or str(reason)
    except Exception as error:
        return problem or f"the question's own code failed ({type(error).__name__}: {error})"
    # What got through did get through, but a program that crashes passes nothing.
    return problem if problem and (observation.holds or not observation.through) else observation


def _finding(id: str, answer: Observation | str, sdk: Sdk | None) -> Finding:
    text = Redactor().text(f"Not decided: {answer}" if isinstance(answer, str) else answer.seen).rstrip(". ")
    return Finding(
        probe=id,
        question=catalogue()[id].question,
        sdk=sdk.name if sdk else "program",
        sdk_version="",
        outcome="unknown" if isinstance(answer, str) else "yes" if answer.holds else "no",
        evidence="observed",
        detail=f"{text[:1].upper()}{text[1:]}.",
        reason=Redactor().text(answer).rstrip(". ") if isinstance(answer, str) else "",
        trials=[] if isinstance(answer, str) else evidence.trials(answer),
    )


def check_starter(sdk: Sdk, must_haves: Sequence[str], jobs: int) -> list[Finding]:
    """Of the must-haves, those that the SDK's answers claim for a starter.

    One that takes the starter that edits holds only if that program meets the rest of its preset too.
    """
    ids = claimed_by_starter(sdk, must_haves)
    plain, editing = ([id for id in ids if wants_edits([id]) == edits] for edits in (False, True))
    found = _check_starter(sdk, plain, jobs) if plain else []
    whole = _check_starter(sdk, presets()["edits-code"]["must_haves"], jobs) if editing else []
    unmet = next((finding for finding in whole if finding.outcome != "yes"), None)
    for finding in (finding for finding in whole if finding.probe in editing):
        if unmet and finding.outcome == "yes":
            finding.outcome, finding.detail = unmet.outcome, f"It holds, but not with {unmet.probe}. {unmet.detail}"
        found.append(finding)
    return found


def _check_starter(sdk: Sdk, ids: Sequence[str], jobs: int) -> list[Finding]:
    starter = starter_for(sdk, ids)
    arguments = ["--repo", "{repo}", "--log", "{log}", "--test-command", DEFAULT_TEST_COMMAND]
    if problem := sdk.sandbox_missing() or sdk.sandbox_broken():
        # The starter would stop before it calls the model, which a check can't tell from a wrong endpoint.
        found = [_finding(id, problem, sdk) for id in ids]
    else:
        found = check(Program([*python_running(starter), *arguments]), ids, jobs).findings
    stamp = {"sdk": sdk.name, "sdk_version": sdk.version} | here_and_now()
    return [Redactor({"<starter>": str(starter)}).model(finding).model_copy(update=stamp) for finding in found]
