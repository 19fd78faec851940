"""One model's quantities, each computed at most once, when first asked for."""

from collections.abc import Callable, Hashable
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeVar, cast

from ..budget import Budget
from ..model.mdp import MDP, check_model
from ..model.policies import AnyPolicy, chain_of
from ..results import Policy, Solution, Witness
from . import graph
from .gain import multichain
from .gain.communicating import Optimum, canonical, optimise
from .gaps import constant_gains, start_states
from .outcome import Outcome
from .times import diameter
from .times import worst_case_diameter as worst_case
from .totals import gains_by_components

_Value = TypeVar("_Value")
_FLAT_FROM = 10_000


class Workbench:
    """The budget applies to each search on its own. Gaps are None where they are undefined."""

    def __init__(self, mdp: MDP, budget: Budget | None = None) -> None:
        check_model(mdp)
        self.mdp = mdp
        self.budget = budget or Budget()
        self._known: dict[Hashable, Any] = {}

    def once(self, solve: Callable[..., _Value], *arguments: Hashable) -> _Value:
        """solve(mdp, *arguments), for the quantities that share it."""
        if (solve, arguments) not in self._known:
            self._known[solve, arguments] = solve(self.mdp, *arguments)
        return cast(_Value, self._known[solve, arguments])

    def under(self, policy: AnyPolicy) -> "Workbench":
        """That of the policy's chain."""
        key = tuple(entry if isinstance(entry, int) else tuple(entry) for entry in policy)
        if key not in self._known:
            self._known[key] = Workbench(chain_of(self.mdp, policy), self.budget)
        return cast(Workbench, self._known[key])

    @cached_property
    def negated(self) -> "Workbench":
        """That of the model with every reward negated, whose best is this one's worst."""
        rewards = [[-reward for reward in row] for row in self.mdp.rewards]
        return Workbench(MDP(self.mdp.transitions, rewards), self.budget)

    @cached_property
    def communicating(self) -> bool:
        if self.mdp.num_states < _FLAT_FROM:
            return graph.communicates(self.mdp)
        from .flat_graph import FlatGraph

        return FlatGraph(self.mdp).communicates()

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

    @cached_property
    def bias_optimal(self) -> Solution:
        choice = dict(enumerate(self.optimal_policy))
        return multichain.improve(self.mdp, choice, multichain.BIAS_OPTIMAL)

    @property
    def blackwell_policy(self) -> Policy:
        choice = dict(enumerate(self.optimal_policy))
        return multichain.improve(self.mdp, choice, multichain.blackwell_terms(self.mdp)).policy

    @cached_property
    def optimal_gains(self) -> tuple[Fraction, ...]:
        if self.mdp.num_states >= graph.SPLIT_FROM:
            return gains_by_components.optimal_gains(self.mdp)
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
        return worst_case.worst_case_diameter(self.mdp, self.budget)

    @cached_property
    def gap(self) -> Outcome | None:
        if not self.communicating:
            return None
        return constant_gains.gap(self.mdp, self.top, self.bottom, self.budget)

    @cached_property
    def start_state_gap(self) -> Outcome | None:
        if self.gap is None:
            return None
        return start_states.start_state_gap(self.mdp, self.top, self.gap, self.budget)

    def min_sigma_gap(self, sigma: Fraction) -> Outcome | None:
        if not self.communicating:
            return None
        if sigma == self.top.gain:
            return self.gap
        return constant_gains.min_sigma_gap(self.mdp, sigma, self.top, self.bottom, self.budget)

    def max_sigma_gap(self, sigma: Fraction) -> Outcome | None:
        return (
            constant_gains.max_sigma_gap(self.mdp, sigma, self.bottom)
            if self.communicating
            else None
        )
