"""The long-run average reward."""

from fractions import Fraction

from satmdp.reference import definitions
from satmdp.reference.results import Witness
from satmdp.reference.solvers.workbench import Workbench
from ..optimistic_gain import optimistic_gains, optimistic_policy
from ..quantity import Quantity, Shape

_GAINS = ("optimal_gains",)


def _common(gains: tuple[Fraction, ...]) -> Fraction | None:
    return gains[0] if gains.count(gains[0]) == len(gains) else None


def _witness(bench: Workbench) -> Witness:
    return Witness(bench.optimal_gains[0], bench.optimal_policy, 0)


# fmt: off
ROWS = (
    Quantity(
        "optimal_gains", "the best long-run average reward from each state",
        (), Shape.PER_STATE, lambda bench: bench.optimal_gains, definitions.optimal_gains,
        symbol="ρ*", in_summary=True, claims=_GAINS,
    ),
    Quantity(
        "optimal_gain", "the best long-run average reward, if it is the same from every state",
        (), Shape.NUMBER, lambda bench: bench.optimal_gain, definitions.optimal_gain,
        symbol="ρ*", why_undefined=lambda bench: "ρ* depends on the start", in_summary=True,
        witness=_witness, claims=_GAINS,
    ),
    Quantity(
        "optimal_policy",
        "a policy with the best gain from every state, greedy for the optimality equations",
        (), Shape.POLICY, lambda bench: bench.optimal_policy, definitions.optimal_policies,
        symbol="π*", in_summary=True, claims=_GAINS,
        worth=lambda bench, shares: bench.under(shares).optimal_gains,
    ),
    Quantity(
        "optimal_bias",
        "a solution h of the optimality equation, if ρ* is the same from every state",
        (), Shape.BIAS, lambda bench: None if bench.optimal_gain is None else bench.solution.bias,
        lambda mdp: None,
        claims=_GAINS,
    ),
    Quantity(
        "bias_span", "the greatest bias less the least",
        (), Shape.NUMBER, lambda bench: max(bench.solution.bias) - min(bench.solution.bias),
        lambda mdp: None,
    ),
    Quantity(
        "policy_gain", "the policy's long-run average reward from each state",
        ("policy",), Shape.PER_STATE, lambda bench, policy: bench.under(policy).optimal_gains,
        definitions.gain,
        symbol="ρ_π", claims=_GAINS, often_constant=True,
    ),
    Quantity(
        "policy_bias", "the policy's total reward in excess of its gain, from each state",
        ("policy",), Shape.BIAS, lambda bench, policy: bench.under(policy).solution.bias,
        definitions.bias,
        symbol="h_π", claims=_GAINS,
    ),
    Quantity(
        "optimistic_gain",
        "ρ* when each row may move by its radius in L1: one call of extended value iteration",
        ("radius",), Shape.NUMBER,
        lambda bench, radius: _common(optimistic_gains(bench.mdp, radius)),
        definitions.optimistic_gain,
        why_undefined=lambda bench: "it depends on the start", claims=_GAINS,
    ),
    Quantity(
        "optimistic_policy", "a policy that attains the optimistic gain from every state",
        ("radius",), Shape.POLICY, lambda bench, radius: optimistic_policy(bench.mdp, radius),
        definitions.optimistic_policies,
        claims=_GAINS,
        worth=lambda bench, shares, radius: optimistic_gains(bench.mdp, radius, shares),
    ),
)
