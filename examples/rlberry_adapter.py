"""rlberry-scool's dynamic programming, at its default settings.

satmdp audit rlberry_adapter:q_values --quantity discounted_q_values
"""

import numpy as np
from rlberry_scool.agents.dynprog import utils


def q_values(P, R, discount):
    return utils.value_iteration(R, P, discount)[0]


def backward_induction(P, R, horizon):
    return utils.backward_induction(R, P, horizon)[0][0]


def in_place(P, R, horizon):
    return _filled(utils.backward_induction_in_place, horizon, R.shape, R, P, horizon)


def stage_rewards(P, R, horizon):
    return _filled(utils.backward_induction_reward_sd, horizon, R.shape, np.array([R] * horizon), P)


def stages(P, R, horizon):
    arrays = np.array([R] * horizon), np.array([P] * horizon)
    return _filled(utils.backward_induction_sd, horizon, R.shape, *arrays)


def _filled(fill, horizon, shape, *arguments):
    Q = np.zeros((horizon, *shape))
    fill(Q, np.zeros(Q.shape[:2]), *arguments)
    return Q[0]
