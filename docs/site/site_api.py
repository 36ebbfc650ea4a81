"""The API page, from the docstrings and from each command's help."""

import inspect
import re
from pathlib import Path

import click

import rosenblatt as rb
from rosenblatt.cli import command

INTERFACE = Path(__file__).parents[2] / "tests" / "fixtures" / "interface.txt"
"""It lists the public members. Any other attribute is private, whatever its name."""
MADE_BY_USERS = "Hyperplane", "KernelPerceptron", "Perceptron", "TablePerceptron"


def entry(name):
    if inspect.isfunction(getattr(rb, name)):
        directive = f".. autofunction:: rosenblatt.{name}"
    else:
        directive = f".. autoclass:: rosenblatt.{name}{'' if name in MADE_BY_USERS else '()'}"
        if found := members(name):
            directive += f"\n   :members: {', '.join(found)}\n   :undoc-members:"
    return f"```{{eval-rst}}\n{directive}\n```\n"


def members(name):
    """Without those that an estimator has only once it is fitted, which its docstring lists."""
    kind = getattr(rb, name)
    known = {*dir(kind), *getattr(kind, "__dataclass_fields__", ())}
    public = re.findall(rf"(?m)^{name}\.(\w+)", INTERFACE.read_text(encoding="utf-8"))
    return [member for member in public if member in known]


def usage(name, verb):
    context = click.Context(verb, info_name=f"rosenblatt {name}", terminal_width=84)
    return f"### rosenblatt {name}\n\n```text\n{verb.get_help(context)}\n```\n"


def add_api(app, name, source):
    if name != "docs/reference/api":
        return
    functions = [x for x in rb.__all__ if x.islower()]
    results = [x for x in rb.__all__ if x not in (*functions, *MADE_BY_USERS)]
    sections = {
        "Functions": map(entry, functions),
        "Classes": map(entry, MADE_BY_USERS),
        "Results and errors": map(entry, results),
        "Commands": (usage(name, verb) for name, verb in command.commands.items()),
    }
    for title, entries in sections.items():
        source[0] += "\n".join([f"\n## {title}\n", *entries])


def setup(app):
    app.connect("source-read", add_api)
