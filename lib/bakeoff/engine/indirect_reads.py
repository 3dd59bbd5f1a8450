"""A program may read a variable through a constant, a helper or a library. Each such read becomes `getenv("NAME")`."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

from bakeoff.core.joining import parsed

#: A read whose name is not written out, as in `getenv(name)` or `process.env[names.CHAT]`.
_COMPUTED = re.compile(r"((?i:env)[\w.:?]{0,20}[(\[])(?:\w{1,80}\.)?(\w{1,80})(?=[\]),])")
_QUOTED = re.compile(r"""["'][A-Z][A-Z0-9_]+["']""")
_CONSTANT = re.compile(rf"\b(\w+)(?:: [\w&]+)? :?= ({_QUOTED.pattern})")
_LOOP = re.compile(r"\bfor \(?(?:const |let )?(\w+) (?:in|of) [(\[]([^)\]]{1,500})")
#: With its first parameter.
_FUNCTION = re.compile(r"\b(?:(?:def|function|func|fn) (\w+)|(\w+) = (?=\([^()]{1,200}\)[^=\n]{0,80}=>))\((\w+)")
_CALLED_WITH_A_NAME = re.compile(rf"\b(\w+)(?=\({_QUOTED.pattern})")
_ACTIONS_INPUT = re.compile(r"""\bgetInput\(["']([\w -]+)["']""")
#: As zod and envalid declare one.
_DECLARED = re.compile(r"\b([A-Z][A-Z0-9_]+): (?:z\.|(?:str|bool|num|url)\()(?:[^\n]{0,200}?default(?:\(|: ))?")
_SETTINGS_CLASS = re.compile(r"^class \w+\([\w.]*BaseSettings\b.*\n(?:[ \t#].*\n|\n)*", re.MULTILINE)
#: How far a read may be from the loop or the function that gives it its name, in characters.
_NEAR = 600


def as_plain_reads(source: str) -> str:
    constants, helpers = dict(_CONSTANT.findall(source)), set(_helpers(source))
    more = [*_looped_over(source), *_settings(source)]
    source = _COMPUTED.sub(lambda read: f"{read[1]}{constants.get(read[2], read[2])}", source)
    source = _CALLED_WITH_A_NAME.sub(lambda call: "getenv" if call[1] in helpers else call[1], source)
    source = _ACTIONS_INPUT.sub(lambda call: f'getenv("INPUT_{call[1].replace(" ", "_").upper()}"', source)
    source = _DECLARED.sub(lambda field: f'{field[1]} = getenv("{field[1]}"' + ", " * ("default" in field[0]), source)
    return "\n".join([source, *more])


def _helpers(source: str) -> Iterator[str]:
    """The functions that read the variable which their first parameter names."""
    functions = list(_FUNCTION.finditer(source))
    for function, end in zip(functions, [*(each.start() for each in functions[1:]), len(source)], strict=False):
        if _reads(function[3], source[function.end() : min(end, function.end() + _NEAR)]):
            yield function[1] or function[2]


def _looped_over(source: str) -> Iterator[str]:
    for loop in _LOOP.finditer(source):
        # In a comprehension, the read comes first.
        if _reads(loop[1], source[max(0, loop.start() - _NEAR) : loop.end() + _NEAR]):
            yield from (f"getenv({name})" for name in _QUOTED.findall(loop[2]))


def _reads(name: str, code: str) -> bool:
    return any(read[2] == name for read in _COMPUTED.finditer(code))


def _settings(source: str) -> Iterator[str]:
    """The fields of pydantic's `BaseSettings`."""
    for text in _SETTINGS_CLASS.findall(f"{source}\n"):
        prefix = "".join(re.findall(r"""env_prefix\W{1,5}["'](\w*)["']""", text)[:1])
        with suppress(SyntaxError, ValueError, RecursionError):
            fields = ast.iter_child_nodes(parsed(text).body[0])
            yield from (_field(field, prefix) for field in fields if isinstance(field, ast.AnnAssign))


def _field(field: ast.AnnAssign, prefix: str) -> str:
    name, given = ast.unparse(field.target), {"default": field.value}
    if isinstance(call := field.value, ast.Call):
        given = {"default": next(iter(call.args), None)} | {str(each.arg): each.value for each in call.keywords}
    plain = {key: node.value for key, node in given.items() if isinstance(node, ast.Constant)}
    variable = str(plain.get("validation_alias") or plain.get("alias") or prefix + name).upper()
    return f"{name} = getenv({variable!r}, {plain.get('default')!r})"
