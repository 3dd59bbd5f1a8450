"""What one line of a CI log says about a failure, whatever the language or tool."""

import re
from enum import Enum, auto


class Kind(Enum):
    STEP_FAILED = auto()
    JOB_NAME = auto()
    SUMMARY = auto()
    FAILED_TEST = auto()
    ERROR = auto()
    ENVIRONMENT = auto()
    MENTION = auto()


# Lower-case fragments that mark a line as worth classifying. Substring search is fast enough for every byte of a
# large log, and the patterns below are not; so a line with none of these is only ever kept as context.
KEYWORDS = (
    *("error", "err!", "err_", "fail", "fatal", "panic", "exception", "traceback", "assert", "expected", "not ok"),
    *("crash", "abort", "fault", "killed", "signal", "data race", "deadlock", "undefined", "mismatch", "conflict"),
    *("timeout", "timed out", "exceeded", "cancel", "refused", "denied", "reset by", "unreachable", "unavailable"),
    *("unauthori", "forbidden", "rate limit", "out of memory", "no space", "no such", "not found", "not set"),
    *("cannot", "could not", "unable to", "invalid", "missing", "expired", "vulnerab", "exit code", "exit status"),
    *("exited with", "_____ ", "✕", "✗", "✖", "✘", "×", "●", "❌", "complete job name"),
    *("buildproblem", "bail out", "broken", "timedout"),
)
_PLAINEST_KEYWORDS = ("error", "fail", "fatal", "panic", "exception")

# A test's name can say anything, so a line that reports a pass or a skip is never trouble.
_PASSED = re.compile(
    r"""^\s*+(?:ok\b | PASS\b | [✓✔√] | ---\ (?:PASS|SKIP) | ===\ (?:RUN|PAUSE|CONT) | \#\ Subtest:)
      | (?:^|\ )(?:PASSED|SKIPPED|XFAIL|XPASS)(?:\ |$) | \((?:pass|skip)\)
      | \.\.\.\ (?:ok|skipped|ignored|expected)\b | \#\#teamcity\[test(?:Suite)?(?:Started|Finished|Ignored)""",
    re.VERBOSE,
)
_ROUTINE = re.compile(
    r"\s*+(?:(?:Download|Compil|Collect|Unpack)(?:ing|ed) |Requirement already|\[command\]|##\[(?:group|debug)\])"
)
_WARNING = re.compile(r"warn(?:ing)?\b|deprecated")

# Output meant for a program, not a reader, marks a failure by the name of a command or a tag, or by a field's value.
# These are tried first, on the line in lower case.
_FIELD = r"""\b(?:{names})\\?["']?\ ?[:=]\ ?\\?["']?(?:\w{{1,12}}[:._-]?)??(?:{values})(?![\w-])"""
_OUTCOME_FIELDS = "action|event|status|outcome|result|state|conclusion|type"
_MARKUP = re.compile(r"""\#\#\w{1,20}\[ | ^::\w | ^\[?\{ | ^"\w+": | ^< | \w=""", re.VERBOSE)
_IN_MARKUP = {
    Kind.STEP_FAILED: r"\#\#vso\[task\.complete\ [^\]]{0,80}result=failed",
    Kind.FAILED_TEST: r"""
        \#\#\w{1,20}\[[\w.]{0,30}fail | <(?:\w{1,20}:)?(?:rerun|flaky)?(?:fail(?:ed|ure)?|error)(?:[\s>/:]|$) |"""
    + _FIELD.format(names=_OUTCOME_FIELDS, values="fail(?:ed|ure)?|broken|timedout"),
    Kind.ERROR: r"\#\#\w{1,20}\[[\w.]{0,30}(?:error|problem) | ^::error\b |"
    + _FIELD.format(names=f"{_OUTCOME_FIELDS}|level|severity", values="error(?:ed)?|fatal"),
}
_MARKUP_PATTERNS = {kind: re.compile(pattern, re.VERBOSE) for kind, pattern in _IN_MARKUP.items()}

# Each kind has a pattern for the line as written and one for it in lower case, which is faster than ignoring case.
# The first kind to match wins. Callers clip the line, and no pattern nests unbounded repeats.
_AS_WRITTEN = {
    Kind.STEP_FAILED: r"""^(?:\#\#\[error\] | ERROR:\ Job\ failed | Exited\ with\ code | ERROR:\ script\ returned
      | Finished:\ (?:FAILURE|UNSTABLE) | .{0,2}Error:\ The\ command\ exited\ with)""",
    Kind.JOB_NAME: r"^Complete\ job\ name:",
    Kind.FAILED_TEST: r"""
        FAIL(?:ED|URE)?\b | not\ ok\b | \(fail\) | \.\.\.\ ?(?:Failed|ERROR)\b | \*\*\*(?:Failed|Timeout|Exception)
      | ^Bail\ out! | ^failure:\ \S
      | <<<\ ERROR | ^(?:[✕✗✖✘×❌] | ●(?!\ Console) | _{3,}+\ \S | ERROR:?\ \S+(?:::|\ \(\w+\.) | Failed\ \w+\.\w)""",
    Kind.ERROR: r"""
        (?:Error|Exception|Failure)(?:\ \[\w{1,40}\])?(?::|$) | ERR(?:OR\b|!|_[A-Z]) | FATAL\b | DATA\ RACE
      | ^(?:E\ | Traceback\  | (?:\d+:\d+\ |npm\ )?error\  | [^\s:]++:\d+:\d+:\ (?!warning|note))""",
}
_IN_LOWER_CASE = {
    Kind.SUMMARY: r"""
        [1-9](?<![\w.].)\d{0,8}+\ (?:[a-z]{1,12}+\ ){0,3}(?:fail(?:ed|ing|ures?)?|errors?|problems?|vulnerabilit\w+)\b
      | (?:failures|errors|failed|fail)(?:[:=]\ ?|\ )[1-9]\d{0,8}(?:[,;)]|$)
      | build\ fail(?:ed|ure)\b | tests?\ (?:result:\ )?failed[.:] | the\ following\ \w{1,12}\ failed""",
    Kind.ERROR: r"""
        (?:error|fatal|panic)(?<![\w/.-].{5})(?:\[\w{1,12}\]|\ [a-z]{1,4}\d{1,5})?:(?!:) | panicked\ at
      | assertion\b.{0,80}failed | execution\ failed | segmentation\ fault | core\ dumped | undefined\ reference
      | sig(?:segv|abrt|bus|ill)\b""",
    Kind.ENVIRONMENT: r"""
        timed\ out\b | timeout\ (?:of|after|exceeded) | deadline\ exceeded | exceeded\ (?:the\ max|timeout)
      | connection\ (?:refused|reset) | could\ not\ resolve | name\ resolution | is\ unreachable | rate\ limit
      | econn(?:refused|reset) | enotfound\b | etimedout | eai_again | service\ unavailable | shutdown\ signal
      | out\ of\ memory | oom-?killed | killed$ | \d\ killed\  | no\ space\ left | enospc | quota\ exceeded
      | permission\ denied | access\ denied | unauthori[sz]ed\b | 403\ forbidden | has\ expired
      | command\ not\ found | no\ such\ (?:file|host) | (?:token|secret|key)\ is\ (?:not\ set|missing)""",
    # A keyword as a word of prose: not inside a path, an option or an identifier, and not a count of zero.
    Kind.MENTION: r"""(?:^|[\ \[(](?<!\b0\ ))(?:
        errors? | fail(?:s|ed|ing|ures?)? | fatal | exception | assert | (?:un)?expected | crash(?:ed)? | aborted
      | mismatch(?:ed)? | conflict | timeout | cancell?ed | denied | forbidden | not\ found | cannot | could\ not
      | unable\ to | invalid | missing | deadlock | exit(?:ed\ with)?\ (?:code|status)
    )(?![\w/=(-]|\.\w|:?\ 0\b)""",
}
_PATTERNS = [
    (kind, table is _IN_LOWER_CASE, re.compile(table[kind], re.VERBOSE))
    for kind in Kind
    for table in (_AS_WRITTEN, _IN_LOWER_CASE)
    if kind in table
]

_DETAIL = re.compile(
    r"""\.[A-Za-z]{1,6}(?::\d|\(\d|",\ line\ \d)
      | ^\s*+(?:[-+>]\ |E\ |(?i:expected|actual|received|got|want|left|right|caused\ by)\b)""",
    re.VERBOSE,
)
_LIBRARY_FRAME = re.compile(
    r"node_modules|[(\s]node:|site-packages|/lib/python|/rustc/|\bat (?:java|jdk|org\.(?:junit|gradle|apache))\."
)
_NUMBER = re.compile(r"\b[0-9a-f]{7,}\b|\d+")


def classify(text: str) -> Kind | None:
    """What a cleaned line reports, or None if it reports no trouble."""
    text = " ".join(text.split())
    lowered = text.lower()
    if _MARKUP.search(text) and not _PASSED.search(text):
        for marked, pattern in _MARKUP_PATTERNS.items():
            if pattern.search(lowered):
                return marked
    kind = next((kind for kind, lower, pattern in _PATTERNS if pattern.search(lowered if lower else text)), None)
    if kind in (None, Kind.STEP_FAILED, Kind.JOB_NAME):
        return kind
    if _PASSED.search(text) and not text.startswith(("FAIL", "E ")):
        return None
    if kind in (Kind.ENVIRONMENT, Kind.MENTION) and (_WARNING.search(lowered) or _ROUTINE.match(text)):
        return Kind.MENTION if kind is Kind.ENVIRONMENT else None
    return kind


def first_trouble(text: str) -> int:
    """Where the line first speaks of an error, or 0 if it never does."""
    lowered = text.lower()
    return min((at for word in _PLAINEST_KEYWORDS if (at := lowered.find(word)) >= 0), default=0)


def worth_as_context(text: str) -> float:
    """How much a line adds beside a failure; an ordinary line is 1."""
    if not any(map(str.isalnum, text)) or text.startswith("##[endgroup]"):
        return 0.1
    if _PASSED.search(text) or _ROUTINE.match(text):
        return 0.3
    if _LIBRARY_FRAME.search(text):
        return 0.7
    return 1.3 if _DETAIL.search(text) else 1.0


def shape(text: str) -> str:
    """What repeats of a line have in common: the line without its numbers, hashes and spacing."""
    return "".join(_NUMBER.sub("", text).split())
