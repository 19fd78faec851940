"""The expected reward of a policy over a finite number of steps."""

from fractions import Fraction
from math import lcm, log10

from flint import fmpz_mat

from ..errors import InvalidInput
from ..limits import MAX_RESULT_DIGITS
from ..model.mdp import MDP
from ..results import Policy
from .chains import weighted_sum

_MAX_STEPPED_TERMS = 10**8


def total_reward(mdp: MDP, policy: Policy, steps: int) -> tuple[Fraction, ...]:
    """Σ_{t < steps} P^t r."""
    size = mdp.num_states
    rows = [mdp.transitions[state][action] for state, action in enumerate(policy)]
    rewards = [mdp.rewards[state][action] for state, action in enumerate(policy)]
    scale, unit = lcm(*(row.total for row in rows)), lcm(*(r.denominator for r in rewards))
    paid = [int(reward * unit) for reward in rewards]
    if scale > 1 and steps > MAX_RESULT_DIGITS / log10(scale):
        raise InvalidInput(
            f"the exact reward of so many steps can pass {MAX_RESULT_DIGITS:,} digits, the limit; "
            "`evaluate` gives the gain and bias that describe it in the long run"
        )

    terms = steps * sum(map(len, rows))
    if size**3 * steps.bit_length() < terms:
        # The last column of [[P, r], [0, 1]]^steps is the answer.
        matrix = fmpz_mat(size + 1, size + 1)
        for state, row in enumerate(rows):
            for successor, weight in zip(row.successors, row.weights, strict=True):
                matrix[state, successor] = weight * (scale // row.total)
            matrix[state, size] = paid[state] * scale
        matrix[size, size] = scale
        totals = _power_column(matrix, steps)[:size]
    elif terms > _MAX_STEPPED_TERMS:
        raise InvalidInput(f"steps times transitions is past the limit, {_MAX_STEPPED_TERMS:,}")
    else:
        totals, power = [0] * size, 1
        for _ in range(steps):
            power *= scale
            totals = [
                reward * power + weighted_sum(row, totals) * (scale // row.total)
                for reward, row in zip(paid, rows, strict=True)
            ]
    denominator = unit * scale**steps
    return tuple(Fraction(total, denominator) for total in totals)


def _power_column(matrix: fmpz_mat, exponent: int) -> list[int]:
    size = matrix.nrows()
    column = fmpz_mat(size, 1, [0] * (size - 1) + [1])
    while exponent:
        if exponent & 1:
            column = matrix * column
        if exponent := exponent >> 1:
            matrix = matrix * matrix
    return [int(entry) for entry in column.entries()]
