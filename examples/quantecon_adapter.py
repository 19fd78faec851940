"""QuantEcon's DiscreteDP and MarkovChain, at their default settings.

satmdp audit quantecon_adapter:policy_iteration --quantity discounted_values
"""

from functools import partial

from quantecon import gth_solve
from quantecon.markov import DiscreteDP, MarkovChain, backward_induction


def _values(P, R, discount, method):
    return DiscreteDP(R, P, discount).solve(method).v


policy_iteration, value_iteration, modified_policy_iteration, linear_programming = (
    partial(_values, method=method) for method in ("pi", "vi", "mpi", "lp")
)


def evaluate_policy(P, R, policy, discount):
    return DiscreteDP(R, P, discount).evaluate_policy(policy)


def horizon_values(P, R, horizon):
    return backward_induction(DiscreteDP(R, P, 1), horizon)[0][0]


def horizon_policy(P, R, horizon):
    return backward_induction(DiscreteDP(R, P, 1), horizon)[1]


def communicating_classes(P):
    return MarkovChain(P).communication_classes_indices


def recurrent_classes(P):
    return MarkovChain(P).recurrent_classes_indices


def period(P):
    return MarkovChain(P).period


def stationary_distributions(P):
    return MarkovChain(P).stationary_distributions


def gth(P):
    return gth_solve(P)
