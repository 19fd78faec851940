"""The steps about exploitation, and about the UCRL2 inside SAT-UCRL."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction

from hypothesis import strategies as st

from satmdp import reference as exact
from satmdp.bounds.evaluation.of_a_model import derived_value
from satmdp.bounds.formulas.symbols import POOR_SPAN
from satmdp.proofs_checks.checks.evidence import Case, Comparison
from satmdp.reference import MDP
from satmdp.reference.learners import UCRL2
from ..runs.recording import actions_of, episodes, walk
from ..support.model_facts import evaluations, finite_diameter, slowest
from .watching import MODELS, Pair, Run, unlucky

# The least δ = 1/(3T) that UCRL2 takes, and (log T)/2.
_DELTA, _EARLY = Fraction(1, 10**100), 114


def charging(model: MDP, sigma: Fraction, run: Run) -> Iterator[Comparison]:
    keys = ["worst_case_diameter", "min_sigma_gap"]
    analysis = exact.analyze(model, sigma, only=keys, budget=None)
    if analysis.min_sigma_gap is None:
        return
    span, truth = derived_value(POOR_SPAN.name, analysis), dict(evaluations(model))
    assert isinstance(span, Fraction)
    charged = Counter[tuple[Pair, int]]()
    for one in episodes(model, run.moves):
        if (policy := one.episode.policy) is None or truth[policy].gain[0] >= sigma:
            continue
        (members,) = exact.evaluate(one.estimate, policy).recurrent_classes
        pairs, where = [(s, policy[s]) for s in members], {"policy": policy}
        error, (s, a) = max((_error(model, one.estimate, pair, span), pair) for pair in pairs)
        charged[(s, a), one.counts[s][a]] += 1
        gap = sigma - truth[policy].gain[0]
        yield Comparison("Δ_π ≤ the greatest error in its class", gap, "<=", error, where)
        bias = [truth[policy].bias[state] for state in truth[policy].recurrent_classes[0]]
        yield Comparison("span of its bias ≤ H⁻", max(bias) - min(bias), "<=", span, where)
    for _, count in charged.most_common(1):
        yield Comparison("episodes charged to one pair and count = 1", count, "==", 1)


def _error(model: MDP, estimate: MDP, pair: Pair, span: Fraction) -> Fraction:
    state, action = pair
    row, seen = model.transitions[state][action], estimate.transitions[state][action]
    moved = 1 - sum(min(p, row.get(successor, Fraction(0))) for successor, p in seen.items())
    return estimate.rewards[state][action] - model.rewards[state][action] + span * moved


def balanced_actions(model: MDP, seed: int, bad_trials: int) -> Iterator[Comparison]:
    counts = [[0] * count for count in actions_of(model)]
    learner, found = UCRL2(actions_of(model), delta=_DELTA), set()
    for move in walk(learner, unlucky(model, seed, bad_trials), _EARLY):
        counts[move.state][move.action] += 1
        found.add((max(counts[move.state]), min(counts[move.state])))
    for most, least in sorted(found):
        yield Comparison(
            "a state's greatest count ≤ twice its least + 1", most, "<=", 2 * least + 1
        )


def good_class(model: MDP, counts: Sequence[Sequence[int]]) -> Iterator[Comparison]:
    """The left side changes only as κ passes a share, so κ may be taken just above one."""
    if list(map(len, counts)) != actions_of(model):
        return
    total, size = sum(map(sum, counts)), model.num_states
    share = {(s, a): Fraction(n, total) for s, row in enumerate(counts) for a, n in enumerate(row)}
    earned = sum(mass * model.rewards[s][a] for (s, a), mass in share.items())
    flow = [-Fraction(sum(row), total) for row in counts]
    for (s, a), mass in share.items():
        for successor, p in model.transitions[s][a].items():
            flow[successor] += mass * p
    classes = [
        (min(share[s, policy[s]] for s in members), found.gain[members[0]])
        for policy, found in evaluations(model)
        for members in found.recurrent_classes
    ]
    worst, imbalance = slowest(model), sum(map(abs, flow))
    for kappa in sorted({Fraction(0), *share.values()}):
        best = max([Fraction(0), *(gain for least, gain in classes if least > kappa)])
        limit = size * max(actions_of(model)) * kappa * (worst + 1)
        limit += imbalance * finite_diameter(model) * (worst + 2) / 2
        text = "μ·r − the best gain of a class with shares above κ ≤ SAκ(D_W + 1) + ιD(D_W + 2)/2"
        yield Comparison(text, earned - best, "<=", limit, {"kappa": kappa})


@st.composite
def frequencies(draw: st.DrawFn) -> Case:
    """The counts of a walk, which are nearly stationary, under unequal chances of the actions."""
    model, random = draw(MODELS), draw(st.randoms(use_true_random=True))
    counts, state = [[0] * count for count in actions_of(model)], 0
    chances = [[random.choice([1, 10, 100]) for _ in row] for row in counts]
    for _ in range(draw(st.sampled_from([500, 20]))):
        (action,) = random.choices(range(len(counts[state])), chances[state])
        counts[state][action] += 1
        row = model.transitions[state][action]
        (state,) = random.choices(row.successors, row.weights)
    return {"model": model, "counts": counts}
