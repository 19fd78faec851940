"""PyDTMC's MarkovChain, which needs two states.

satmdp audit pydtmc_adapter:stationary --quantity stationary_distributions --min-states 2
"""

import numpy as np
from pydtmc import MarkovChain


def _chain(P):
    return MarkovChain(P, [str(state) for state in range(len(P))])


def _under(P, policy):
    return _chain(P[np.arange(len(P)), policy])


def communicating_classes(P):
    return [list(map(int, names)) for names in _chain(P).communicating_classes]


def recurrent_classes(P):
    return [list(map(int, names)) for names in _chain(P).recurrent_classes]


def periods(P):
    chain = _chain(P)
    pairs = zip(chain.communicating_classes, chain.periods, strict=True)
    return [period for names, period in pairs if names in chain.recurrent_classes]


def stationary(P):
    return _chain(P).pi


def passage_times(P):
    return _chain(P).mean_first_passage_times_to()


def hitting_probabilities(P, R, policy, target):
    return _under(P, policy).hitting_probabilities(target.tolist())


def hitting_times(P, R, policy, target):
    return _under(P, policy).hitting_times(target.tolist())
