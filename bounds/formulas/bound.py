"""A bound: terms in symbols, with hypotheses and a place in the paper."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import sympy
from sympy.printing.str import StrPrinter

from satmdp.reference.display.blocks import Block
from satmdp.reference.display.result import Result, to_json
from satmdp.reference.errors import InvalidInput, quoted
from .symbols import NOTATION


@dataclass(frozen=True)
class Term:
    """One summand. An `order` term stands inside an Õ, so its value bounds nothing."""

    name: str
    expression: sympy.Expr
    kind: Literal["explicit", "order"] = "explicit"


@dataclass(frozen=True)
class Hypothesis:
    """A condition, in the paper's words and as a relation between symbols."""

    text: str
    relation: sympy.Rel


@dataclass(frozen=True, kw_only=True)
class Bound(Result):
    """A bound or a constant of the paper, or your own. `rests_on` names undecided ledger entries.

    >>> import sympy
    >>> span, steps = sympy.symbols("bias_span horizon")
    >>> mine = Bound.of(span * sympy.sqrt(steps), steps >= 4)
    >>> satmdp.bounds.evaluate(mine, bias_span=3, horizon=100).value
    Fraction(30, 1)
    """

    id: str
    title: str
    place: str
    terms: tuple[Term, ...]
    hypotheses: tuple[Hypothesis, ...] = ()
    rests_on: tuple[str, ...] = ()
    note: str = ""
    # Whether it limits something that is at most T anyway, so that it can be vacuous.
    within_horizon: bool = False
    needs_unit_rewards: bool = True

    @classmethod
    def of(cls, expression: sympy.Expr, *hypotheses: sympy.Rel, id: str = "own") -> "Bound":
        """Your own, from a sympy expression and inequalities. Values go to symbols by name."""
        if not isinstance(expression, sympy.Expr):
            raise InvalidInput(f"a bound is a sympy expression, not {quoted(expression)}")
        for relation in hypotheses:
            if not isinstance(relation, sympy.Rel) or relation.rel_op == "!=":
                raise InvalidInput(
                    f"a hypothesis is a sympy inequality or Eq with symbols, not {quoted(relation)}"
                )
        for number in sympy.Tuple(expression, *hypotheses).atoms(sympy.Float):
            raise InvalidInput(f"{float(number)} is a float; write it as a sympy.Rational")
        conditions = (Hypothesis(text(relation), relation) for relation in hypotheses)
        return define(
            id, "your bound", "not in the paper", expression, *conditions, needs_unit_rewards=False
        )

    @property
    def expression(self) -> sympy.Expr:
        """The sum of the terms, without any Õ around them."""
        return sympy.Add(*(term.expression for term in self.terms))

    @property
    def kind(self) -> Literal["explicit", "order"]:
        return "order" if any(term.kind == "order" for term in self.terms) else "explicit"

    @property
    def latex(self) -> str:
        return self._joined(
            [latex(t.expression) for t in self.terms], r"\tilde{{O}}\left({}\right)"
        )

    @property
    def text(self) -> str:
        """The formula in the paper's notation, for a terminal."""
        return self._joined([text(term.expression) for term in self.terms], "Õ({})")

    def to_json(self) -> dict[str, Any]:
        """What identifies it, and its formula."""
        keys = ("id", "title", "place", "kind", "latex", "expression", "rests_on")
        return {key: to_json(getattr(self, key)) for key in keys}

    def _blocks(self) -> Iterable[Block]:
        return f"{self.id}: {self.title} ({self.place.strip('()')})", "", f"    {self.text}"

    def _repr_html_(self) -> None:
        """A notebook would prefer this to the formula."""

    def _repr_latex_(self) -> str:
        return f"$${self.latex}$$"

    def _joined(self, written: list[str], wrapper: str) -> str:
        kinds = [term.kind for term in self.terms]
        plain = [w for w, kind in zip(written, kinds, strict=True) if kind == "explicit"]
        inside = [w for w, kind in zip(written, kinds, strict=True) if kind == "order"]
        return " + ".join([*plain, wrapper.format(" + ".join(inside))] if inside else plain)


def define(
    id: str,
    title: str,
    place: str,
    terms: sympy.Expr | Iterable[Term],
    *hypotheses: Hypothesis,
    rests_on: tuple[str, ...] = (),
    note: str = "",
    within_horizon: bool = False,
    needs_unit_rewards: bool = True,
) -> Bound:
    """A Bound, from one expression or from its terms."""
    return Bound(
        id=id,
        title=title,
        place=place,
        terms=(Term(title, terms),) if isinstance(terms, sympy.Expr) else tuple(terms),
        hypotheses=hypotheses,
        rests_on=rests_on,
        note=note,
        within_horizon=within_horizon,
        needs_unit_rewards=needs_unit_rewards,
    )


def order(name: str, expression: sympy.Expr) -> Term:
    return Term(name, expression, "order")


def latex(expression: sympy.Basic) -> str:
    names = {symbol: notation.latex for symbol, notation in NOTATION.items()}
    return str(sympy.latex(expression, symbol_names=names))


def text(expression: sympy.Basic) -> str:
    return str(_PaperPrinter().doprint(expression)).replace("**", "^").replace("*", "·")


class _PaperPrinter(StrPrinter):  # type: ignore[misc]
    def _print_Symbol(self, symbol: sympy.Symbol) -> str:  # noqa: N802
        written = NOTATION[symbol].text if symbol in NOTATION else symbol.name
        return written.replace("_*", "∗")

    def _print_Exp1(self, _: sympy.Expr) -> str:  # noqa: N802
        return "e"
