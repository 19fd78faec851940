"""The optimality equations of any model."""

from collections.abc import Sequence
from fractions import Fraction

from satmdp.reference.budget import spend
from satmdp.reference.model.mdp import MDP
from satmdp.reference.results import Evaluation, Solution
from ..chains import centred, evaluate, expectation, stationary_weights
from ..graph import Box, Choice, as_policy, end_components, whole
from .communicating import Optimum, canonical, optimise


def solve_communicating(mdp: MDP, optimum: Optimum) -> Solution:
    """The Solution that a canonical maximum stands for."""
    bias = centred(optimum.potential, stationary_weights(mdp, optimum.recurrent(mdp)))
    return Solution(
        (optimum.gain,) * mdp.num_states,
        tuple(map(bias.at, range(mdp.num_states))),
        as_policy(mdp, optimum.choice),
    )


def solve_multichain(mdp: MDP) -> Solution:
    """Policy iteration from the best policy of each end component."""
    box = whole(mdp)
    choice = dict.fromkeys(box, 0)
    for component in end_components(mdp, box):
        if len(component) == 1:
            ((state, actions),) = component.items()
            choice[state] = max(actions, key=mdp.rewards[state].__getitem__)
        else:
            choice |= canonical(mdp, component, optimise(mdp, component)).choice
    choice, evaluation = improve_fully(mdp, box, choice)
    return Solution(evaluation.gain, evaluation.bias, as_policy(mdp, choice))


def improve_fully(mdp: MDP, box: Box, choice: Choice) -> tuple[Choice, Evaluation]:
    """Multichain policy iteration (Puterman 2005, section 9.2) in a box that covers all states.

    At the end P g ≤ g for all actions, and r + P h ≤ g + h for those with P g = g.
    """
    while True:
        spend(0)
        evaluation = evaluate(mdp, choice)
        gain, bias = evaluation.gain, evaluation.bias
        best_gain = {
            s: _best(actions, [expectation(mdp.transitions[s][a], gain) for a in actions])
            for s, actions in box.items()
            if len(actions) > 1
        }
        switches = {s: best[0] for s, best in best_gain.items() if choice[s] not in best}
        if not switches:
            for s, actions in best_gain.items():
                rows, rewards = mdp.transitions[s], mdp.rewards[s]
                best = _best(actions, [rewards[a] + expectation(rows[a], bias) for a in actions])
                if choice[s] not in best:
                    switches[s] = best[0]
        if not switches:
            return choice, evaluation
        choice = choice | switches


def _best(actions: Sequence[int], values: list[Fraction]) -> list[int]:
    top = max(values)
    return [action for action, value in zip(actions, values, strict=True) if value == top]
