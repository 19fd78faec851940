"""The best expected reward over a finite number of steps, by backward induction."""

from collections.abc import Iterator
from fractions import Fraction
from math import lcm, log10

from flint import fmpz_mat

from satmdp.reference.errors import InvalidInput
from satmdp.reference.limits import MAX_RESULT_DIGITS
from satmdp.reference.model.mdp import MDP
from satmdp.reference.results import Policy
from ..chains import Scaled, weighted_sum

_MAX_STEPPED_TERMS = 10**8
_MAX_DIGITS_MOVED = 10**12
_MAX_ACTIONS_LISTED = 10**7


def horizon_values(mdp: MDP, steps: int, discount: Fraction = Fraction(1)) -> tuple[Fraction, ...]:
    """The best total of that many steps from each state."""
    work = _Induction(mdp, steps, discount)
    if mdp.num_actions == 1 and mdp.num_states**3 * steps.bit_length() < work.terms:
        totals = work.by_squaring()
    else:
        totals = [0] * mdp.num_states
        for worth in work.q_values():
            totals = list(map(max, worth))
    return Scaled(totals, work.unit * work.scale**steps).fractions()


def horizon_policy(mdp: MDP, steps: int, discount: Fraction = Fraction(1)) -> tuple[Policy, ...]:
    """The lowest best actions of each step, the first step first."""
    if steps * mdp.num_states > _MAX_ACTIONS_LISTED:
        raise InvalidInput(
            f"the horizon times the states is past the limit, {_MAX_ACTIONS_LISTED:,}"
        )
    each_step = _Induction(mdp, steps, discount).q_values()
    return tuple(tuple(q.index(max(q)) for q in worth) for worth in each_step)[::-1]


class _Induction:
    """After t steps, every total is an integer over unit · scale^t."""

    def __init__(self, mdp: MDP, steps: int, discount: Fraction) -> None:
        self._mdp, self._steps = mdp, steps
        rows = [row for rows in mdp.transitions for row in rows]
        common = lcm(*{row.total for row in rows})
        self.scale, self._later = common * discount.denominator, common * discount.numerator
        self.unit = lcm(*{reward.denominator for row in mdp.rewards for reward in row})
        self._paid = [[int(reward * self.unit) for reward in row] for row in mdp.rewards]
        self.terms = steps * sum(map(len, rows))
        if self.scale > 1 and steps > MAX_RESULT_DIGITS / log10(self.scale):
            raise InvalidInput(
                f"the exact reward over this horizon can pass {MAX_RESULT_DIGITS:,} digits, the "
                "limit; the gain and the bias describe it in the long run"
            )

    def q_values(self) -> Iterator[list[list[int]]]:
        """With 1, 2, ... steps to go."""
        if self.terms > _MAX_STEPPED_TERMS:
            raise InvalidInput(
                f"the horizon's steps times transitions is past the limit, {_MAX_STEPPED_TERMS:,}"
            )
        if (
            self._mdp.num_actions > 1
            and self.terms * self._steps * log10(self.scale) > _MAX_DIGITS_MOVED
        ):
            raise InvalidInput(
                "the horizon's steps times transitions times the digits of the answer is past "
                f"the limit, {_MAX_DIGITS_MOVED:.0e}"
            )
        totals, power = [0] * self._mdp.num_states, 1
        for _ in range(self._steps):
            power *= self.scale
            worth = [
                [
                    reward * power + weighted_sum(row, totals) * (self._later // row.total)
                    for reward, row in zip(paid, rows, strict=True)
                ]
                for paid, rows in zip(self._paid, self._mdp.transitions, strict=True)
            ]
            totals = list(map(max, worth))
            yield worth

    def by_squaring(self) -> list[int]:
        """For a chain, the totals are the last column of [[γ P, r], [0, 1]]^steps."""
        size = self._mdp.num_states
        matrix = fmpz_mat(size + 1, size + 1)
        for state, (row,) in enumerate(self._mdp.transitions):
            for successor, weight in zip(row.successors, row.weights, strict=True):
                matrix[state, successor] = weight * (self._later // row.total)
            matrix[state, size] = self._paid[state][0] * self.scale
        matrix[size, size] = self.scale
        return _power_column(matrix, self._steps)[:size]


def _power_column(matrix: fmpz_mat, exponent: int) -> list[int]:
    size = matrix.nrows()
    column = fmpz_mat(size, 1, [0] * (size - 1) + [1])
    while exponent:
        if exponent & 1:
            column = matrix * column
        if exponent := exponent >> 1:
            matrix = matrix * matrix
    return [int(entry) for entry in column.entries()]
