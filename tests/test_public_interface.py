"""What the user docs show keeps working. Nothing else is pinned."""

import inspect
import re

import click
import pytest
import sklearn.linear_model
from oracles import EXAMPLES, FIXTURES, ROOT, THREE_POINTS

import rosenblatt as rb
from rosenblatt.cli import command
from rosenblatt.io.options import OPTIONS


def signature(function):
    found = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in found.parameters.values() if p.name != "self"]
    return str(inspect.Signature(bare))


def members(name, thing):
    inherited = dir(rb.Perceptron.__mro__[2]) + dir(rb.Perceptron.__mro__[3])
    for key in dir(thing):
        if not key.startswith(("_", "set_")) and key not in inherited:
            computed = isinstance(getattr(type(thing), key, None), property)
            value = None if computed else getattr(thing, key)
            yield f"{name}.{key}{signature(value) if callable(value) else ''}"


def interface(shell, folder):
    X, y = THREE_POINTS
    for name in rb.__all__:
        thing = getattr(rb, name)
        made_by_users = inspect.isfunction(thing) or name.endswith(("Perceptron", "Hyperplane"))
        yield f"rb.{name}{signature(thing) if made_by_users else ''}"
    yield from (f"reading option {name}" for name in OPTIONS)

    run, model = rb.trace(X, y), rb.train(EXAMPLES / "three_points.csv")
    results = [run, next(run.steps()), run.hyperplane, rb.check(X, y), model]
    results += [rb.check(X, [0, 1, 2]), rb.verification({}, X, y), rb.playground()]
    rb.trace(X, y).save_table(answer := folder / "steps.csv")
    results += [rb.mark(X, y, answer), rb.mark(X, y, folder)]
    results += [
        rb.assign(["s1"], folder.with_name(f"{folder.name} set")),
        rb.debug(lambda X, y: None),
    ]
    results += [
        rb.check(X, [0, 1, 2], multiclass="joint"),
        rb.check(X, [0, 1, 2], family="poisson"),
    ]
    results += [
        f(X, y) for f in (rb.max_margin, rb.mistake_bound, rb.blocking_rows, rb.find_separation)
    ]
    results += [x().fit(X, y) for x in (rb.Perceptron, rb.KernelPerceptron, rb.TablePerceptron)]
    for thing in results:
        yield from members(type(thing).__name__, thing)

    for verb, subcommand in command.commands.items():
        for parameter in subcommand.params:
            choices = parameter.type.choices if isinstance(parameter.type, click.Choice) else [""]
            for flag in (*parameter.opts, *parameter.secondary_opts):
                yield from (f"rosenblatt {verb} {flag} {choice}".strip() for choice in choices)

    buyers = EXAMPLES / "customers.csv"
    three, xor = EXAMPLES / "three_points.csv", EXAMPLES / "xor.csv"
    for verb, *arguments in [
        ("trace", three, "--exact", "--every", 1),
        ("trace", three, "--keep", "pocket", "--order", "random", "--seed", "none"),
        ("mark", three, answer),
        ("mark", three, folder),
        ("check", three, "--margin", "--separation", "--certificate", "proof"),
        ("check", xor, "--blocking"),
        ("check", three, "--label", "x1"),
        ("check", three, "--label", "x1", "--multiclass", "joint"),
        ("check", FIXTURES / "separation" / "pairs_not_joint.csv", "--multiclass", "joint"),
        ("verify", three, "proof"),
        ("train", three, "--test", three, "--output", "model"),
        ("train", three, "--test", three, "--resume", "model"),
        ("train", buyers, "--cv", 2, "--probabilities", "--suspects", 1),
        ("train", buyers, "--cv", 2, "--holdout", 0.5),
    ]:
        yield from keys(f"{verb} --json ", shell(verb, *arguments, "--json").json)


def keys(prefix, value):
    if isinstance(value, list) and value:
        yield from keys(prefix, value[0])
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield prefix + key
            yield from keys(f"{prefix}{key}.", inner)


def parameters(line):
    """A pinned line as its name, and its parameters if it has any."""
    name, bracket, rest = line.partition("(")
    namespace = {}
    exec(f"def function({rest}: pass" if bracket else "def function(): pass", namespace)
    return name, list(inspect.signature(namespace["function"]).parameters.values())


def takes_every_call(new, old):
    """Whether each call that suited the old parameters means the same to the new ones."""
    by_name = {p.name: p for p in new}
    for place, was in enumerate(old):
        if (now := by_name.pop(was.name, None)) is None or now.kind != was.kind:
            return False
        moved = was.kind == was.POSITIONAL_OR_KEYWORD and new[place] is not now
        if moved or was.default not in (was.empty, now.default):
            return False
    return all(p.default is not p.empty or p.kind == p.VAR_KEYWORD for p in by_name.values())


def broken(pinned, present):
    today = dict(map(parameters, present))
    promised = map(parameters, pinned)
    return [x for x, old in promised if x not in today or not takes_every_call(today[x], old)]


def test_every_pinned_name_signature_flag_and_key_still_works(shell, tmp_path_factory):
    pinned = (FIXTURES / "interface.txt").read_text(encoding="utf-8").splitlines()
    assert broken(pinned, interface(shell, tmp_path_factory.mktemp("answers"))) == []


def test_only_what_users_are_shown_is_pinned(shell):
    """They are shown the manual, and the `help` of each name and verb, to which it sends them."""
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    texts = [page.read_text(encoding="utf-8") for page in pages if page.stem != "architecture"]
    texts += [getattr(rb, name).__doc__ for name in rb.__all__]
    texts += [shell(verb, "--help").stdout for verb in command.commands]
    texts += dir(sklearn.linear_model.Perceptron().fit(*THREE_POINTS))  # The manual promises these.
    shown = set(re.findall(r"\w+", " ".join(texts)))
    pinned = (FIXTURES / "interface.txt").read_text(encoding="utf-8").splitlines()
    names = {line: re.findall(r"\w+", line.partition("(")[0])[-1] for line in pinned}
    assert [line for line, name in names.items() if name not in shown] == []


@pytest.mark.parametrize(
    ("now", "breaks"),
    [
        ("f(a, b=1, *, c=2)", False),
        ("f(a=None, b=1, *, d=3, c=2, **more)", False),
        ("g(a, b=1, *, c=2)", True),
        ("f(a, b=1)", True),
        ("f(a, b=0, *, c=2)", True),
        ("f(a, b, *, c=2)", True),
        ("f(a, d=0, b=1, *, c=2)", True),
        ("f(a, *, b=1, c=2)", True),
        ("f(a, b=1, *, c=2, d)", True),
    ],
)
def test_an_addition_is_allowed_and_a_removal_is_not(now, breaks):
    assert broken(["f(a, b=1, *, c=2)"], [now, "another name"]) == ["f"] * breaks
