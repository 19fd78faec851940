"""The quantities of a model, one function for each.

A `budget` is a number of seconds, a Budget, or None for no limit. When it ends first, the
function raises BudgetExceeded, which carries an enclosure. A gap is None where it is undefined:
no policy falls short, or the model does not communicate.
"""

from fractions import Fraction

from ..budget import DEFAULT_SECONDS, Budget, read_budget
from ..errors import AssumptionError, BudgetExceeded
from ..model.float_intake import read_sigma
from ..model.mdp import MDP
from ..model.rationals import Exact, brief
from ..results import Enclosure, Extended, Policy, Solution
from ..solvers import graph
from ..solvers.outcome import Outcome
from ..solvers.workbench import Workbench


def solve(mdp: MDP) -> Solution:
    """The optimal gain from each state, a greedy optimal policy, and its bias."""
    return Workbench(mdp).solution


def optimal_gain(mdp: MDP) -> Fraction:
    """ρ*. Raises AssumptionError if it depends on the start state."""
    bench = Workbench(mdp)
    gain = bench.optimal_gain
    if gain is None:
        gains = bench.optimal_gains
        raise AssumptionError(
            f"the optimal gain depends on the start state, from {brief(min(gains))} to "
            f"{brief(max(gains))}; solve(mdp).gain has it for each state"
        )
    return gain


def unichain_optimal_policy(mdp: MDP) -> Policy:
    """An optimal policy with one recurrent class. Raises AssumptionError if there is none."""
    bench = Workbench(mdp)
    if bench.communicating:
        return bench.optimal_policy
    if bench.optimal_gain is not None:
        choice = dict(enumerate(bench.optimal_policy))
        for members in graph.recurrent_classes(mdp, choice):
            towards = graph.route(mdp, graph.whole(mdp), members)
            if len(towards) + len(members) == mdp.num_states:
                return graph.as_policy(mdp, choice | towards)
    raise AssumptionError("every optimal policy of this model has several recurrent classes")


def diameter(mdp: MDP) -> Extended:
    """D, which is math.inf unless the model communicates."""
    return Workbench(mdp).diameter.value


def worst_case_diameter(mdp: MDP, *, budget: Budget | float | None = DEFAULT_SECONDS) -> Fraction:
    """D_W: the largest D_π."""
    return _settled("D_W", Workbench(mdp, read_budget(budget)).worst_case_diameter)


def gap(mdp: MDP, *, budget: Budget | float | None = DEFAULT_SECONDS) -> Fraction | None:
    """Δ_g: ρ* less the next best gain that does not depend on the start state."""
    found = Workbench(mdp, read_budget(budget)).gap
    return found and _settled("Δ_g", found)


def start_state_gap(
    mdp: MDP, *, budget: Budget | float | None = DEFAULT_SECONDS
) -> Fraction | None:
    """g: ρ* less the next best gain of any policy from any start state."""
    found = Workbench(mdp, read_budget(budget)).start_state_gap
    return found and _settled("g", found)


def min_sigma_gap(
    mdp: MDP, sigma: Exact | float, *, budget: Budget | float | None = DEFAULT_SECONDS
) -> Fraction | None:
    """Δ^{σ,−}: σ less the best gain below σ that does not depend on the start state."""
    found = Workbench(mdp, read_budget(budget)).min_sigma_gap(read_sigma(sigma))
    return found and _settled("Δ^{σ,−}", found)


def max_sigma_gap(mdp: MDP, sigma: Exact | float) -> Fraction | None:
    """Δ^{σ,+}: σ less the least gain, if that is below σ."""
    found = Workbench(mdp).max_sigma_gap(read_sigma(sigma))
    return found and _settled("Δ^{σ,+}", found)


def _settled(symbol: str, found: Outcome) -> Fraction:
    if isinstance(found.value, Enclosure):
        raise BudgetExceeded(
            f"the budget ended with {symbol} between {brief(found.value.lower)} and "
            f"{brief(found.value.upper)}; give a larger budget, or None for no limit",
            found.value,
        )
    return found.value
