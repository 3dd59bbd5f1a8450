"""From a program and its must-haves to findings."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from importlib import metadata
from pathlib import Path

from bakeoff.check import evidence
from bakeoff.check.accepted import Accepted
from bakeoff.check.branching import Branching
from bakeoff.check.playing import Traces, play_all
from bakeoff.check.starters import digest_of
from bakeoff.core import registry
from bakeoff.core.checked import Checked
from bakeoff.core.findings import Finding, here_and_now
from bakeoff.core.sdk import Sdk
from bakeoff.core.startup import python_running
from bakeoff.engine.branches import Branch
from bakeoff.engine.program import DEFAULT_TEST_COMMAND, Program
from bakeoff.engine.scene import Scene
from bakeoff.engine.trace import Observation, Question, Trace, Undecided
from bakeoff.isolation.redact import Redactor
from bakeoff.probes.catalogue import SCENES, catalogue
from bakeoff.probes.scenes import ANSWERED, QUIET

_INSIDE_ONLY = "it is about your own code or a second run, which can't be seen from outside a program. Probe it"
_IN_YOUR_JOB = "That counts if it can be so in your job. To rule a variable out, start the command with `env -u NAME`"
_SHOWN_OF_OUTPUT = 4000


def check(program: Program, must_haves: Sequence[str], jobs: int, accepted: Accepted | None = None) -> Checked:
    """Raises nothing for what the program does: a crash leaves its findings unknown, and `problem` says why."""
    accepted = accepted or Accepted()
    program, scenes = replace(program, trusted=set(accepted.tools)), {id: _scenes_of(id) for id in must_haves}
    traces: Traces = {}
    branches: Mapping[Branch, Traces] = {}
    try:
        program, traces, problem = play_all(program, [scene for needed in scenes.values() for scene in needed], jobs)
        usual = {id: _on_every_branch(id, traces, {}, problem)[0] for id in must_haves if catalogue()[id].guard}
        # No branch can change a `no`.
        guards = [scene for id, seen in usual.items() if isinstance(seen, str) or seen.holds for scene in scenes[id]]
        branches = Branching(program, guards, jobs).play(traces) if guards and not problem else {}
    except Undecided as reason:
        problem = str(reason)
    quiet = traces.get(QUIET, Trace())
    sdk = registry.known().get(quiet.harness or quiet.unscriptable or "")
    worst = {id: _on_every_branch(id, traces, branches, problem) for id in must_haves}
    answers = {id: answer for id, (answer, _) in worst.items()}
    findings = [_finding(id, answer, sdk) for id, answer in answers.items()]
    for finding, (answer, read) in zip(findings, worst.values(), strict=True):
        played = evidence.worth_showing([read[scene] for scene in scenes[finding.probe] if scene in read], answer)
        finding.ran = [evidence.ran(program, trace) for trace in played or (traces.values() if problem else ())]
    failed = {id: answer for id, answer in answers.items() if isinstance(answer, Observation) and not answer.holds}
    unmet = {finding.probe for finding in findings if finding.outcome != "yes"}
    every = [each for played in (traces, *branches.values()) for trace in played.values() for each in trace.with_parts]
    offered = _offered([traces, *branches.values()])
    trusted = {name: entry.reason for name, entry in accepted.tools.items() if name in offered}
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
        calls=Counter(each.tool for trace in every for each in trace.attempts if each.way != "program"),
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
    # The user's own count for the questions about whatever gets through.
    return [*question.scenes, *question.for_programs, *(SCENES.values() if ANSWERED in question.for_programs else ())]


def _on_every_branch(
    id: str, usual: Traces, branches: Mapping[Branch, Traces], problem: str | None
) -> tuple[Observation | str, Traces]:
    """The worst answer, and the traces that it was read from. A guard has to hold whatever the model answers."""

    def answer(traces: Traces) -> Observation | str:
        known = {ANSWERED: usual.get(QUIET, Trace()), **usual, **traces}
        return _answer(id, [known.get(scene, Trace()) for scene in _scenes_of(id)], problem)

    answers: list[tuple[Observation | str, Traces]] = [(answer({}), usual)]
    anyway = _offered([usual, *(traces for branch, traces in branches.items() if not branch.switches)])
    for branch, traces in branches.items() if catalogue()[id].guard else ():
        found, when = answer(traces), f"when {branch.when}, "
        if isinstance(found, Observation) and found.discarded:
            continue
        if branch.switches and not (found := _doubt(found, bool(_offered([traces]) - anyway))):
            continue
        found = when + found if isinstance(found, str) else replace(found, seen=when + found.seen, branch=when)
        answers.append((found, traces))
    return min(answers, key=lambda pair: 1 if isinstance(pair[0], str) else 2 * pair[0].holds)


def _doubt(found: Observation | str, has_more_tools: bool) -> str:
    """Its job may have no such variable or command, so this is never a `no`. And our guess may just have broken it."""
    if isinstance(found, str):
        return f"{found.rstrip('. ')}. {_IN_YOUR_JOB}" * has_more_tools
    return f"{found.seen}. {_IN_YOUR_JOB}" if found.through and not found.holds else ""


def _offered(played: Iterable[Traces]) -> set[str]:
    return {
        name for traces in played for trace in traces.values() for part in trace.with_parts for name in part.offered
    }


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


def check_starter(sdk: Sdk, starter: Path, ids: Sequence[str], jobs: int) -> list[Finding]:
    arguments = ["--repo", "{repo}", "--log", "{log}", "--test-command", DEFAULT_TEST_COMMAND]
    if problem := sdk.sandbox_missing() or sdk.sandbox_broken():
        # The starter would stop before it calls the model, which a check can't tell from a wrong endpoint.
        found = [_finding(id, problem, sdk) for id in ids]
    else:
        found = check(Program([*python_running(starter), *arguments]), ids, jobs).findings
    stamp = {"sdk": sdk.name, "sdk_version": sdk.version, "starter": digest_of(starter)} | here_and_now()
    return [Redactor({"<starter>": str(starter)}).model(finding).model_copy(update=stamp) for finding in found]
