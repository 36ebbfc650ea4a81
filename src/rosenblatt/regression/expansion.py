"""A formula's terms, multiplied out with a bound on the work.

formulaic itself has no bound, and tries all nᵏ choices for a sum of n terms to the power k.
"""

import ast
import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import formulaic
from formulaic.parser import DefaultFormulaParser, DefaultOperatorResolver
from formulaic.parser.types import Operator

MAX_PRODUCTS = 2**17


def expanded(text: str, spare: Sequence[str]) -> Any:
    """As formulaic has it. A "." stands for the `spare` columns."""
    parser = DefaultFormulaParser(operator_resolver=_Bounded())
    context = {"__formulaic_variables_available__": list(spare)}
    return formulaic.Formula(text, _parser=parser, _context=context)


class _Bounded(DefaultOperatorResolver):  # type: ignore[misc]
    n_products = 0

    @property
    def operators(self) -> list[Operator]:
        usual = super().operators
        star, colon = (next(x for x in usual if x.symbol == sign) for sign in "*:")
        ways = {"*": partial(self._product, star), ":": partial(self._product, colon)}
        ways["**"] = ways["^"] = partial(self._power, colon)
        return [_redone(x, ways[x.symbol]) if x.symbol in ways else x for x in usual]

    def _product(self, usual: Operator, left: Any, right: Any) -> Any:
        self.n_products += max(1, len(left) * len(right))
        if len(left) == 1 and list(left) == list(right):
            raise _lost_power(left, "2")
        if self.n_products > MAX_PRODUCTS:
            raise ValueError(f"multiplying it out passes the limit of {MAX_PRODUCTS:,} products")
        return usual.to_terms(left, right)

    def _power(self, colon: Operator, base: Any, exponent: Any) -> Any:
        times, terms = "+".join(map(str, exponent)), base
        if not times.isdecimal() or int(times) == 0:
            raise ValueError("a power must be a positive integer")
        if len(base) == 1 and int(times) > 1:
            raise _lost_power(base, times)
        for _ in range(int(times) - 1):
            terms = self._product(colon, terms, base)
        return terms


def _lost_power(terms: Any, times: str) -> ValueError:
    """In a formula a term times itself is that term, so the model would lack the power."""
    (term,) = terms
    base = "*".join(map(_as_code, term.factors))
    base = base if len(term.factors) == 1 else f"({base})"
    return ValueError(
        f"{term} times itself is only {term} here; for its power write I({base}**{times})"
    )


def _as_code(factor: Any) -> str:
    return (
        f"`{factor.expr}`"
        if is_lookup(factor) and not factor.expr.isidentifier()
        else str(factor.expr)
    )


def is_lookup(factor: Any) -> bool:
    """Whether it is a column as it stands."""
    return bool(factor.eval_method.value == "lookup")


def _redone(usual: Operator, to_terms: Any) -> Operator:
    binding: Any = {"precedence": usual.precedence, "associativity": usual.associativity}
    return Operator(usual.symbol, arity=2, to_terms=to_terms, **binding)


def syntax_of(code: str) -> ast.expr:
    """Of a factor that is computed. A name between backticks becomes Q(name)."""
    python = re.sub("`(.*?)`", lambda x: f"Q({x[1]!r})", code)
    return ast.parse(python.strip(), mode="eval").body
