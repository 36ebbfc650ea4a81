"""Every text that the package gives to gettext, found by reading its source."""

import ast
from pathlib import Path

from jinja2 import Environment, nodes

import rosenblatt
from rosenblatt.report.pages.markup import strings

SOURCE = Path(rosenblatt.__file__).parent
FOR_PEOPLE = ("report/", "separability/findings.py", "core/sample.py")
"""Elsewhere a count is part of an error or a note, which stay in English."""


def phrases():
    """Each as its context, its text and its plural."""
    found = {}
    for path in sorted(SOURCE.rglob("*.py")):
        found |= dict.fromkeys(_in_python(path))
    for path in sorted(SOURCE.rglob("templates/*.html")):
        for call in Environment().parse(path.read_text(encoding="utf-8")).find_all(nodes.Call):
            if getattr(call.node, "name", "") == "say" and isinstance(call.args[0], nodes.Const):
                found[None, call.args[0].value, ""] = None
    for key, text in strings().items():
        found[(key, text, "") if isinstance(text, str) else (key, *text)] = None
    return list(found)


def _in_python(path):
    for call in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if not (isinstance(call, ast.Call) and call.args):
            continue
        name = getattr(call.func, "id", getattr(call.func, "attr", ""))
        if name in ("say", "phrase"):
            yield from ((None, text, "") for text in _texts(call.args[0]))
        elif name == "say_n":
            yield from ((None, a, b) for a in _texts(call.args[0]) for b in _texts(call.args[1]))
        elif name == "counted" and path.relative_to(SOURCE).as_posix().startswith(FOR_PEOPLE):
            for noun in _texts(call.args[1]):
                (plural,) = _texts(call.args[2]) if call.args[2:] else [f"{noun}s"]
                yield None, f"{{n}} {noun}", f"{{n}} {plural}"


def _texts(node):
    if isinstance(node, ast.IfExp):
        return _texts(node.body) + _texts(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) else []
