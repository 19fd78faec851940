"""One model's quantities, each computed at most once, when first asked for."""

from fractions import Fraction
from functools import cached_property

from ..budget import Budget
from ..model.mdp import MDP, AnyPolicy, chain_of, check_model
from ..results import Policy, Solution, Witness
from . import graph
from .gain import multichain
from .gain.communicating import Optimum, canonical, optimise
from .gaps import constant_gains, start_states
from .outcome import Outcome
from .times import diameter
from .times import worst_case_diameter as worst_case


class Workbench:
    """The budget applies to each search on its own. Gaps are None where they are undefined."""

    def __init__(self, mdp: MDP, budget: Budget | None = None) -> None:
        check_model(mdp)
        self.mdp = mdp
        self._budget = budget or Budget()
        self._chains: dict[object, Workbench] = {}

    def under(self, policy: AnyPolicy) -> "Workbench":
        """That of the policy's chain."""
        key = tuple(entry if isinstance(entry, int) else tuple(entry) for entry in policy)
        if key not in self._chains:
            self._chains[key] = Workbench(chain_of(self.mdp, policy), self._budget)
        return self._chains[key]

    @cached_property
    def communicating(self) -> bool:
        return graph.communicates(self.mdp)

    @cached_property
    def _any_top(self) -> Optimum:
        return optimise(self.mdp, graph.whole(self.mdp))

    @cached_property
    def top(self) -> Optimum:
        """The canonical maximum of a communicating model."""
        return canonical(self.mdp, graph.whole(self.mdp), self._any_top)

    @cached_property
    def bottom(self) -> Optimum:
        """The canonical minimum of a communicating model."""
        box = graph.whole(self.mdp)
        return canonical(self.mdp, box, optimise(self.mdp, box, sign=-1), sign=-1)

    @cached_property
    def solution(self) -> Solution:
        if self.communicating:
            return multichain.solve_communicating(self.mdp, self.top)
        return multichain.solve_multichain(self.mdp)

    @property
    def optimal_gains(self) -> tuple[Fraction, ...]:
        if self.communicating:
            return (self._any_top.gain,) * self.mdp.num_states
        return self.solution.gain

    @property
    def optimal_gain(self) -> Fraction | None:
        gains = self.optimal_gains
        return gains[0] if gains.count(gains[0]) == len(gains) else None

    @property
    def optimal_policy(self) -> Policy:
        if self.communicating:
            return graph.as_policy(self.mdp, self.top.choice)
        return self.solution.policy

    @cached_property
    def diameter(self) -> Witness:
        return diameter.diameter(self.mdp)

    @cached_property
    def worst_case_diameter(self) -> Outcome:
        return worst_case.worst_case_diameter(self.mdp, self._budget)

    @cached_property
    def gap(self) -> Outcome | None:
        if not self.communicating:
            return None
        return constant_gains.gap(self.mdp, self.top, self.bottom, self._budget)

    @cached_property
    def start_state_gap(self) -> Outcome | None:
        if self.gap is None:
            return None
        return start_states.start_state_gap(self.mdp, self.top, self.gap, self._budget)

    def min_sigma_gap(self, sigma: Fraction) -> Outcome | None:
        if not self.communicating:
            return None
        if sigma == self.top.gain:
            return self.gap
        return constant_gains.min_sigma_gap(self.mdp, sigma, self.top, self.bottom, self._budget)

    def max_sigma_gap(self, sigma: Fraction) -> Outcome | None:
        return (
            constant_gains.max_sigma_gap(self.mdp, sigma, self.bottom)
            if self.communicating
            else None
        )
