"""One question about a model."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from satmdp.reference import to_arrays
from satmdp.reference.display.result import to_json
from satmdp.reference.formats.arrays import Layout
from satmdp.reference.model.mdp import pairs_in_words
from satmdp.reference.quantities.quantity import Shape
from ..judging.answers import Fault, plain, policy_table, show
from ..running.worker import Call
from .features import features_of, needs_many_sweeps
from .problem import Problem, leaves
from .question import Question
from .scope import Scope
from .simpler_problems import MOVES

_SHOWN_ROWS = 40
_PLAIN_TO_SEE = Fraction(1, 4)


@dataclass(frozen=True, init=False)
class Case(Problem, Question):
    """`Case(quantity, model, **inputs)`: a quantity of a model, with the inputs of `compute`.

    `check(code)` asserts that the code is right on it, and `expected` is the exact answer.

    >>> case = Case("policy_gain", load("cycle"), policy=[0, 0])
    >>> case.expected
    (Fraction(1, 2), Fraction(1, 2))
    >>> case.check(lambda P, R, policy: R.mean())
    """

    __str__ = Question.__str__

    def arguments(self, *, layout: Layout = "sas") -> tuple[Any, ...]:
        """New arrays P and R and then the inputs, or a chain's matrix: `function(*arguments)`."""
        return tuple(self.call(layout).positional.values())

    def call(self, layout: Layout) -> Call:
        if self.row.of_a_chain:
            return Call({"P": to_arrays(self.played)[0][:, 0].copy()}, {})
        arrays = dict(zip("PR", to_arrays(self.model, layout), strict=True))
        inputs, optional = self.inputs, self.hints
        if self.policy and not all(isinstance(choice, int) for choice in self.policy):
            inputs["policy"] = policy_table(plain(self.policy), self.model)
        if self.row.from_initial:
            start = self.model.initial
            optional["initial"] = [start.get(s, Fraction(0)) for s in range(self.model.num_states)]
        return Call(arrays | _in_floats(inputs), _in_floats(optional))

    def exact_inputs(self) -> dict[str, Any]:
        return dict(to_json({"model": self.model, **self.inputs, **self.hints}))

    def _shown(self) -> list[tuple[str, str]]:
        mdp = self.model
        few = sum(map(len, mdp.transitions)) <= _SHOWN_ROWS
        one_of = ", or an equivalent" if self.row.worth or self.row.shape is Shape.BIAS else ""
        return [
            ("model", f"S = {mdp.num_states}, A = {mdp.num_actions}"),
            *(("", line) for line in (pairs_in_words(mdp) if few else ())),
            *((name, show(value)) for name, value in (self.inputs | self.hints).items()),
            ("expected", show(self.expected) + one_of),
        ]

    def source(self) -> tuple[list[str], str, str]:
        rows = [list(rows) for rows in self.model.transitions]
        others = "".join(f", {n}={x!r}" for n, x in to_json(self.inputs | self.hints).items())
        start = f", initial={self.model.initial!r}" if self.row.from_initial else ""
        model = f"model = MDP({rows!r}, {to_json(self.model.rewards)!r}{start})"
        return ["from satmdp import MDP"], model, f"Case({self.quantity!r}, model{others})"

    def is_fair(self, scope: Scope) -> bool:
        return self.is_exact_in_floats() and scope.admits(self)

    def size(self) -> tuple[int, ...]:
        rows = [row for rows in self.model.transitions for row in rows]
        digits = sum(x.numerator.bit_length() + x.denominator.bit_length() for x in self.numbers())
        digits += sum(
            row.total.bit_length() + sum(map(int.bit_length, row.weights)) for row in rows
        )
        digits += (self.horizon or 0) + len(self.target or ())
        return self.model.num_states, self.model.num_actions, sum(map(len, rows)), digits

    def moves(self) -> list[Callable[[Any], Iterator[Any]]]:
        return MOVES if self.is_small else []

    @cached_property
    def features(self) -> tuple[str, ...]:
        return features_of(self) if self.is_small else ()

    @cached_property
    def is_hard(self) -> bool:
        return not self.is_small or needs_many_sweeps(self)

    def severity(self, fault: Fault) -> Fraction:
        return _PLAIN_TO_SEE if fault.error is None else Fraction(min(fault.error, _PLAIN_TO_SEE))


def _in_floats(inputs: dict[str, Any]) -> dict[str, Any]:
    """Rationals become floats, indices stay integers, and tuples become arrays."""
    arrays = {name: np.array(x, float if list(leaves(x)) else None) for name, x in inputs.items()}
    return {name: array if array.ndim else array.item() for name, array in arrays.items()}
