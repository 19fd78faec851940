"""Storm, through stormpy 2: exact, in sound floats (its default), and in plain floats.

satmdp audit storm_adapter:exact_gains --quantity optimal_gains --assume any --tolerance 0
"""

import math
from fractions import Fraction
from functools import partial

import numpy as np
import stormpy
from flint import fmpq

ENVIRONMENTS = {
    "exact": stormpy.environments.exact,
    "sound": stormpy.environments.sound,
    "plain": stormpy.Environment,
}


def gains(P, R, mode):
    return _values(P, R, 'R{"r"}max=? [LRA]', mode)


def diameter(P, R, mode):
    # D is infinite if some state cannot reach a target at all.
    steps, targets = np.ones(R.shape), [f'[F "s{state}"]' for state in range(len(P))]
    if any(min(_values(P, steps, f"Pmax=? {target}", mode)) == 0 for target in targets):
        return math.inf
    return max(max(_values(P, steps, f'R{{"r"}}min=? {target}', mode)) for target in targets)


exact_gains, sound_gains, plain_gains = (partial(gains, mode=mode) for mode in ENVIRONMENTS)
exact_diameter, sound_diameter, plain_diameter = (partial(diameter, mode=m) for m in ENVIRONMENTS)


def _values(P, R, query, mode):
    """The query's value in each state."""
    model, formula = _model(P, R, mode == "exact"), stormpy.parse_property(query)
    result = stormpy.model_checking(model, formula, environment=ENVIRONMENTS[mode]())
    values = [result.get_value(state) for state in range(len(P))]
    return list(map(_fraction, values)) if mode == "exact" else values


def _fraction(value):
    # Python itself refuses to read more than 4,300 digits.
    exact = fmpq(str(value))
    return Fraction(int(exact.p), int(exact.q))


def _rational(value):
    # Rows must sum to exactly 1, so 0.7 stands for 7/10. Other floats are exact as they are.
    short = Fraction(str(value))
    return stormpy.Rational(str(short if short.denominator <= 1000 else Fraction(value)))


def _model(P, R, exact):
    number, convert = (stormpy.Rational, _rational) if exact else (float, float)
    states, actions = R.shape
    builder = stormpy.datastructures.SparseMatrixBuilder[number](
        rows=0, columns=0, entries=0, force_dimensions=False, has_custom_row_grouping=True
    )
    labels = stormpy.models.StateLabeling(states)
    labels.add_label("init")
    for state in range(states):
        labels.add_label(f"s{state}")
        labels.add_label_to_state(f"s{state}", state)
        labels.add_label_to_state("init", state)
        builder.new_row_group(state * actions)
        for action, successor in np.argwhere(P[state]).tolist():
            probability = convert(P[state, action, successor])
            builder.add_next_value(state * actions + action, successor, probability)
    rewards = stormpy.models.SparseRewardModel[number](
        optional_state_action_reward_vector=[convert(reward) for reward in R.ravel()]
    )
    components = stormpy.models.SparseModelComponents[number](
        transition_matrix=builder.build(overridden_column_count=states),
        state_labeling=labels,
        reward_models={"r": rewards},
    )
    return stormpy.models.SparseMdp[number](components)
