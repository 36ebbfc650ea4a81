"""A formula, by formulaic. It runs Python code, so it comes only from the caller."""

import ast
import builtins
import keyword
import math
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, takewhile, zip_longest
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from formulaic import SimpleFormula
from formulaic.errors import DataMismatchWarning
from formulaic.parser.algos import tokenize
from formulaic.transforms import TRANSFORMS
from scipy import sparse

from rosenblatt.core.arrays import Array
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import listed, quoted
from rosenblatt.io.batches import MAX_COLUMNS
from rosenblatt.regression.expansion import expanded, is_lookup, syntax_of
from rosenblatt.regression.levels import as_numbers
from rosenblatt.regression.truths import Frame

MAX_CELLS = 2**26

_AS_CATEGORY = re.compile(r"""C\(\s*(?:Q\(['"]|`)?(.+?)(?:['"]\)|`)?\s*(?:,.*)?\)""")
_LEFT = (
    "the left of a formula is the label, or successes + failures, with a plus and with any "
    'arithmetic inside I(), as in "dead + I(n - dead) ~ dose"'
)
_NOT_RANDOM = 'there are no random effects; fixed ones follow one bar, as in "y ~ x | firm + year"'
_HABITS = {
    r"\bfactor\(": "write a factor as C(name)",
    r"\bstrata\(": 'put strata after a bar, as in "Surv(days, died) ~ x | site"',
    r"[(\{][^()]*\^": "write a power as **",
}
"""What R's formulas have, and what to write here."""


@dataclass(frozen=True)
class Formula:
    text: str
    names: Sequence[str]
    left: Any
    right: Any
    offsets: Any
    """The terms on each side, and those inside offset(), as formulaic has them."""
    groups: Sequence[tuple[str, ...]]
    """After the bar: the columns that each fixed effect crosses."""

    @classmethod
    def parse(cls, text: object, names: Sequence[str], spare: Sequence[str]) -> "Formula":
        """`names` are the table's columns, of which a "." stands for the `spare` ones."""
        if not isinstance(text, str):
            raise DataError(f'the formula must be text such as "y ~ a + b", not {quoted(text)}')
        if "cbind(" in text:
            raise DataError(_LEFT)
        with _blamed(text, "read"):
            _require_python_names(text, names)
            model, groups = _at_the_bar(text)
            parsed = expanded(model, [x for x in spare if not any(x in group for group in groups)])
            left, right = getattr(parsed, "lhs", ()), getattr(parsed, "rhs", parsed)
            if isinstance(right, tuple):
                raise ValueError(_NOT_RANDOM)
            offsets = [term for term in right if _is_offset(term)]
            regressors = [term for term in right if term not in offsets]
            formula = cls(text, names, left, regressors, offsets, groups)
            # To formulaic, "dead + (n - dead)" is the two columns dead and n.
            operators = (x.token for x in tokenize(text) if x.kind.value == "operator")
            if "~" in text and set(takewhile(lambda x: "~" not in x, operators)) - {"+"}:
                raise ValueError(_LEFT)
            used = [*formula.variables([*left, *right]), *chain.from_iterable(groups)]
        if unknown := [quoted(name) for name in used if name not in names]:
            raise DataError(
                f"the formula names {listed(unknown)}, but the columns are {listed(names, 20)}; "
                "put a name that has spaces, dots or signs between backticks"
            )
        if len(formula.left) > 2:
            raise DataError(_LEFT)
        if not formula.variables(formula.right) and not groups:
            raise DataError(f"the formula {quoted(text)} has no column on its right")
        return formula

    def variables(self, terms: Iterable[Any]) -> list[str]:
        """The columns that these terms use."""
        return self.variables_in(factor for term in terms for factor in term.factors)

    def variables_in(self, factors: Iterable[Any]) -> list[str]:
        found = ([x.expr] if is_lookup(x) else _names_in(x.expr, self.names) for x in factors)
        return list(dict.fromkeys(chain.from_iterable(found)))

    @property
    def responses(self) -> list[str | None]:
        """For each term on the left, the column that it is, unless it is computed."""
        found = [(term.factors[0].expr, self.variables([term])) for term in self.left]
        return [x[0] if x and expr in (x[0], f"C({x[0]})") else None for expr, x in found]

    @property
    def is_survival(self) -> bool:
        return any(x.expr.startswith("Surv(") for term in self.left for x in term.factors)

    def survival(self, frame: pd.DataFrame) -> Array:
        """The columns of Surv(): any start, the time and the event."""
        with _blamed(self.text, "evaluated"):
            if len(self.left) > 1 or len(self.left[0].factors) > 1:
                raise ValueError("Surv() must be alone on the left")
            return np.asarray(_matrix(self.left, frame), np.float64)

    @cached_property
    def categories(self) -> list[str]:
        """The columns that stand alone in a C()."""
        factors = (factor for term in self.right for factor in term.factors)
        found = (_AS_CATEGORY.fullmatch(x.expr) for x in factors if not is_lookup(x))
        return list(dict.fromkeys(x[1] for x in found if x and x[1] in self.variables(self.right)))

    def factors(self, term: Any, frame: pd.DataFrame) -> tuple[str, ...]:
        """The term's columns that are categories."""
        used, stated = self.variables([term]), self.categories
        return tuple(x for x in used if x in stated or frame[x].dtype.name in ("category", "bool"))

    def values(self, term: Any, frame: pd.DataFrame) -> Array:
        """Of a computed response, or of an offset."""
        with _blamed(self.text, "evaluated"):
            coded = _matrix(SimpleFormula([term]), frame)
            if coded.shape[1] != 1:
                raise ValueError(f"{term} is not one column of numbers")
        return np.asarray(coded, np.float64)[:, 0]

    def learned(
        self, frame: pd.DataFrame, intercept: bool, deadline: Deadline
    ) -> tuple["sparse.csc_array", Any]:
        """The right side's columns, and the levels, centres and knots with which they are made."""
        terms = [term for term in self.right if intercept or str(term) != "1"]
        if self.groups or self.is_survival:  # They stand in for an intercept, in any case.
            terms = [*expanded("1", ()), *(term for term in terms if str(term) != "1")]
        for term in terms:
            factors = self.factors(term, frame)
            if (width := math.prod(int(frame[x].nunique()) for x in factors)) > MAX_COLUMNS:
                raise DataError(
                    f"the term {quoted(term)} has {width:,} columns; the limit is {MAX_COLUMNS:,}"
                )
        if len(terms) * len(frame) > MAX_CELLS:
            raise DataError(
                f"the formula has {len(terms):,} terms on {len(frame):,} rows, and the limit is "
                f"{MAX_CELLS:,} for the two multiplied"
            )
        deadline.check()
        with _blamed(self.text, "evaluated"):
            warnings.simplefilter("error", DataMismatchWarning)  # A level that levels= leaves out
            coded = _matrix(SimpleFormula(terms), frame, output="sparse")
        return sparse.csc_array(coded.__wrapped__, dtype=np.float64), coded.model_spec

    def coded(
        self, spec: Any, frame: pd.DataFrame, without_arithmetic: bool = False
    ) -> "sparse.csc_array":
        """`without_arithmetic` makes each I() a column of ones."""
        names = {"I": np.ones_like} if without_arithmetic else {}
        with _blamed(self.text, "evaluated"):
            return sparse.csc_array(_matrix(spec, frame, names).__wrapped__, dtype=np.float64)


def _at_the_bar(text: str) -> tuple[str, list[tuple[str, ...]]]:
    """The formula before any bar, and the fixed effects after it. a:b and a^b cross a and b."""
    tokens, depth = list(tokenize(text)), 0
    start = next((k for k, x in enumerate(tokens) if "~" in _operator(x)), 0)
    for k, token in enumerate(tokens):
        if token.kind.value == "context":
            depth += 1 if token.token in "([" else -1
        if k > start and "|" in _operator(token):
            if depth:
                raise ValueError(_NOT_RANDOM)
            return text[: token.source_start], _fixed_effects([token, *tokens[k + 1 :]])
    return text, []


def _operator(token: Any) -> str:
    return str(token.token) if token.kind.value == "operator" else ""


def _fixed_effects(tokens: Sequence[Any]) -> list[tuple[str, ...]]:
    """From the bar on."""
    groups: list[tuple[str, ...]] = []
    for k, (sign, token) in enumerate(zip_longest(tokens[::2], tokens[1::2])):
        kind = token and token.kind.value
        stated = _AS_CATEGORY.fullmatch(token.token) if kind == "python" else None
        joiners = ("+", ":", "^") if k else ("|",)
        if not (kind == "name" or stated) or _operator(sign) not in joiners:
            raise ValueError("after the bar come only columns, joined by + or crossed by :")
        crossed = groups.pop() if sign.token in ":^" else ()
        groups.append((*crossed, stated[1] if stated else token.token))
    return list(dict.fromkeys(groups))


def _is_offset(term: Any) -> bool:
    found = any(not is_lookup(x) and x.expr.startswith("offset(") for x in term.factors)
    if found and len(term.factors) > 1:
        raise ValueError(f"an offset has no coefficient, so it cannot be part of {term}")
    return found


def _surv(*given: Any, **named: Any) -> dict[str, Array]:
    """With the arguments of R's."""
    columns = [*given, *(named.pop(x) for x in ("time", "time2", "event") if x in named)]
    if named or len(columns) not in (2, 3) or not all(map(np.ndim, columns)):
        raise ValueError("Surv takes the columns (time, event), or else (start, stop, event)")
    return {str(k): as_numbers(column) for k, column in enumerate(columns)}


def _matrix(terms: Any, frame: pd.DataFrame, names: Any = (), **options: Any) -> Any:
    options["context"] = {"offset": lambda values: values, "Surv": _surv, **dict(names)}
    return terms.get_model_matrix(
        Frame(frame), materializer="pandas", na_action="ignore", **options
    )


def _require_python_names(text: str, names: Sequence[str]) -> None:
    """Inside a call, Python takes `class` for a keyword, and µg for another name."""
    code = " ".join(x.token for x in tokenize(text) if x.kind.value == "python")
    code = re.sub(r"""'[^']*'|"[^"]*\"""", "", code)
    ticked, bare = re.findall("`(.*?)`", code), re.findall(r"\w+", re.sub("`.*?`", " ", code))
    alone = re.findall(r"[(,]\s*(\w+)\s*[),=<>!*/+-]", code)  # Where no keyword could stand
    for name in {*ticked, *bare}.intersection(names):
        is_keyword = keyword.iskeyword(name) and name in [*ticked, *alone]
        if is_keyword or (name.isidentifier() and normalize("NFKC", name) != name):
            raise ValueError(f"inside a function, write the column {name} as Q({name!r})")


def _names_in(code: str, columns: Sequence[str]) -> list[str]:
    """What a factor's code looks up. formulaic's own list misses those inside bs() and poly()."""
    nodes = list(ast.walk(syntax_of(code)))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    callees = {id(call.func) for call in calls}
    bare = [x.id for x in nodes if isinstance(x, ast.Name) and id(x) not in callees]
    in_quotes = (x.args[0] for x in calls if getattr(x.func, "id", None) == "Q" and x.args)
    spelled = [str(x.value) for x in in_quotes if isinstance(x, ast.Constant)]
    return [
        x for x in bare if x in columns or not (x in TRANSFORMS or hasattr(builtins, x))
    ] + spelled


@contextmanager
def _blamed(text: str, verb: str) -> Iterator[None]:
    """The caller's own code can raise anything. What it makes of a bad number is checked later."""
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            yield
    except Exception as error:
        cause = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
        cause += "".join(f"; {hint}" for habit, hint in _HABITS.items() if re.search(habit, text))
        raise DataError(f"the formula {quoted(text)} cannot be {verb}: {cause}") from None
