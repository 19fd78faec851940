"""The steps that bound a sampler's time. Each holds on every run, however unlucky."""

from collections import Counter
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import accumulate, product

import sympy
from sympy import Rational, log
from sympy.codegen.cfunctions import log2

from satmdp import reference as exact
from satmdp.bounds.arithmetic.expressions import value_of
from satmdp.bounds.formulas.constants import DEFINITIONS
from satmdp.bounds.formulas.explicit import FIRST_ESTIMATE
from satmdp.bounds.formulas.symbols import D_W, LEG_TIME, SAMPLES, STUCK_SAMPLES, A, D, S
from satmdp.proofs_checks.checks.evidence import Comparison, Side
from satmdp.proofs_checks.checks.prover import Step, nonnegative
from satmdp.reference import MDP
from satmdp.reference.learners.algorithms.diameter_estimation import needed
from satmdp.reference.learners.algorithms.samples import Samples
from satmdp.reference.results import Policy
from satmdp.reference.solvers import graph
from satmdp.reference.solvers.chains import expectation
from satmdp.reference.solvers.times.hitting import least_times
from ..runs.recording import actions_of
from ..support.model_facts import SIDE, finite_diameter, slowest
from .watching import Planned, Run

_TIME, _EXCESS = sympy.symbols("time excess", nonnegative=True)


def _at(expression: sympy.Expr, model: MDP, **values: Fraction | int) -> Side:
    return value_of(expression, {"S": model.num_states, "A": max(actions_of(model)), **values})


def time_to_goals(model: MDP, policy: Policy) -> Iterator[Comparison]:
    limit = _at(DEFINITIONS[LEG_TIME].expression - 1, model, worst_case_diameter=slowest(model))
    for goals in product(*exact.evaluate(model, policy).recurrent_classes):
        time = max(exact.hitting_times(model, goals, policy=policy))
        yield Comparison("time to the goals ≤ (S − 1)D_W", time, "<=", limit, {"goals": goals})


def _errors(samples: Iterable[Fraction], mean: Fraction) -> Iterator[tuple[int, Fraction]]:
    """For each n, by how much the first n samples together exceed their mean."""
    return enumerate(accumulate(sample - mean for sample in samples), 1)


def _delays(model: MDP, run: Run) -> Iterator[tuple[int, Fraction]]:
    """n(p̂ₙ − p)·h_g, for the fastest action from any state to any other, g."""
    streams = run.streams()
    for goal in range(model.num_states):
        found, fastest = least_times(model, graph.whole(model), {goal})
        times = [Fraction(time) for time in found]
        for state, action in fastest.items():
            later = [times[move.next_state] for move in streams[state, action]]
            yield from _errors(later, times[state] - 1)


def optimistic_times(model: MDP, sigma: Fraction, run: Run) -> Iterator[Comparison]:
    if run.plans:
        excess = max([Fraction(0), *(delay - Fraction(n, 2) for n, delay in _delays(model, run))])
        where = {"diameter": finite_diameter(model), "excess": excess}
        limit = _at(2 * D + _EXCESS / (3 * log(4 * S * A)), model, **where)
        longest = Fraction(max(plan.route.times.max() for plan in run.plans))
        yield Comparison("optimistic time ≤ 2D + X/(3 log 4SA)", longest, "<=", limit, where)


def _marked(model: MDP, plan: Planned) -> list[int]:
    classes = graph.recurrent_classes(model, dict(enumerate(plan.route.policy)))
    stuck = [members for members in classes if plan.goals.isdisjoint(members)]
    return [min(members, key=lambda state: plan.route.times[state]) for members in stuck]


def stuck_routes(model: MDP, sigma: Fraction, run: Run) -> Iterator[Comparison]:
    most = 12 * (S - 1) * _TIME * log(4 * S * A * SAMPLES)
    for plan in run.plans:
        for state in _marked(model, plan):
            count, time = max(1, plan.counts[state]), Fraction(plan.route.times[state])
            limit = _at(most, model, samples=count, time=time)
            where = {"route": plan.route.policy, "goals": sorted(plan.goals), "state": state}
            yield Comparison("marked count n ≤ 12(S − 1)V log(4SAn)", count, "<=", limit, where)


def legs(model: MDP, sigma: Fraction, run: Run) -> Iterator[Comparison]:
    """The marked steps are bounded through the expiry, and by `stuck_routes`."""
    pairs, steps = sum(actions_of(model)), run.useful + len(run.travel)
    yield Comparison("useful steps ≤ SAB", run.useful, "<=", pairs * max(run.targets))
    strays = sum(action != plan.route.policy[state] for plan, (state, action), _ in run.travel)
    yield Comparison("other steps that leave the route = 0", strays, "==", 0)
    late = sum(n >= max(1, 2 * plan.counts[state]) for plan, (state, _), n in run.travel)
    yield Comparison("steps on a route that has expired = 0", late, "==", 0)
    fresh = Counter((s, p.route.policy[s]) for p, s, now in run.expiries if p.stretch == now)
    old = len(run.expiries) - fresh.total()
    yield Comparison("expiries of old routes ≤ useful steps + 2", old, "<=", run.useful + 2)
    for pair, count in fresh.most_common(1):
        text = "2^(expiries of fresh routes at a pair − 1) ≤ GOSPRL's steps"
        yield Comparison(text, 2 ** (count - 1), "<=", steps, {"pair": pair})


def greatest_target(model: MDP, sigma: Fraction, run: Run) -> Iterator[Comparison]:
    gain, bias = exact.optimal_gain(model), exact.compute(model, "optimal_bias")
    if gain <= sigma:
        return
    size, streams, doubts = model.num_states, run.streams(), [0]
    for state, rows in enumerate(model.transitions):
        worths = [
            r + expectation(row, bias) for r, row in zip(model.rewards[state], rows, strict=True)
        ]
        stream = streams[state, worths.index(gain + bias[state])]
        errors = _errors([m.reward + bias[m.next_state] for m in stream], gain + bias[state])
        doubts += [n for n, error in errors if error < n * (sigma - gain)]
    apart = max([0, *(n for n, delay in _delays(model, run) if delay >= n)])
    where = {"K1": max(doubts), "K2": 0 if run.learner == "routes" else apart}
    most = sympy.S(size + max(1, *where.values()))
    # Unless the second call is an exploration episode's, it is the diameter estimation's.
    if run.learner == "sat-rl" and run.targets[1:2] > [2 * size + 1]:
        most = sympy.Max(most, FIRST_ESTIMATE, 8 * apart, evaluate=False)
    text = "the greatest target ≤ its bound in K₁ and K₂"
    yield Comparison(text, max(run.targets), "<=", _at(most, model), where)


def estimation_targets(states: int, actions: int, doublings: int) -> Iterator[Comparison]:
    """With δ_g = ε_g = 1/2, round j asks for rows within 2^(−j−2)."""
    samples = Samples([actions] + [1] * (states - 1))
    first, this, following = (
        needed(samples, 1 / 2, 2 ** (-j - 2)) for j in (0, doublings, doublings + 1)
    )
    limit = value_of(FIRST_ESTIMATE, {"S": states, "A": actions})
    yield Comparison("the first target ≤ 203S + 37 log 2SA", first, "<=", limit)
    yield Comparison("the next target ≤ 8 times this one", following, "<=", 8 * this)


def trips(model: MDP, sigma: Fraction, run: Run) -> Iterator[Comparison]:
    size, diameter, worst = model.num_states, finite_diameter(model), slowest(model)
    yield Comparison("rounds that end by leaving ≤ 2(S − 1)", run.exits, "<=", 2 * (size - 1))
    yield Comparison("trips ≤ useful steps + 1", len(run.trips), "<=", run.useful + 1)
    yield Comparison("steps that leave their trip's policy = 0", run.strays, "==", 0)
    times: dict[object, Side] = {}
    for seen, inside, goal, choice in run.trips:
        policy, ends = graph.as_policy(model, choice), (goal, *set(range(size)).difference(inside))
        if (policy, ends) not in times:
            times[policy, ends] = time = max(exact.hitting_times(model, ends, policy=policy))
            yield Comparison("expected trip ≤ D_W", time, "<=", worst, {"policy": policy})
        if 2 * diameter * exact.approximation_distance(model, seen, rewards=False) <= 1:
            text = "expected trip, with rows within 1/(2D), ≤ 2D"
            yield Comparison(text, times[policy, ends], "<=", 2 * diameter, {"policy": policy})


def sampling_sum() -> Iterator[Step]:
    """From the lemmas' conclusions to the first term of the two bounds for GOSPRL."""
    usual = 2 * D + D**2 / 6
    spread, scale, halving, steps = sympy.symbols("spread scale halving steps", nonnegative=True)
    stuck = DEFINITIONS[STUCK_SAMPLES].expression.subs(log(48 * S**2 * A * usual), spread)
    mean, square = Rational(1, 4 * 16), Rational(2, 4**2 * 16)
    yield (
        "With Λ = log(48S²AV₀) ≥ 1, EZ ≤ 1/64 and EZ² ≤ 1/128, 24(S − 1)V₀·E[(1 + Z)(Λ + Z)] ≤ ν.",
        nonnegative(
            stuck - 24 * (S - 1) * usual * (spread * (1 + mean) + mean + square), {spread: 1}
        ),
    )
    yield (
        "log₂(2y/3) − y/2 is greatest at y = 2/log 2, and not positive there. So 1 + log₂ τ is at "
        "most log₂(3SAL) + τ/(2SAL).",
        nonnegative(1 - log(Rational(4, 3) / log(2))),
    )
    for id, first in ("theorem-2.explicit", FIRST_ESTIMATE), ("theorem-6.explicit", S + 1):
        useful = S * A * (first + scale * (1 + 2 * log(S)) / 2)
        expiries = useful + 2 + S * A * halving + steps / (2 * LEG_TIME)
        count = useful + 2 * S * A * STUCK_SAMPLES + expiries + 2
        (total,) = sympy.solve(steps - LEG_TIME * count, steps)
        # Exploitation is a multiple of D_W.
        stated = SIDE[id].subs(D_W, 0).replace(sympy.Max, lambda *_: scale)
        yield (
            f"Solved for τ, the count of legs times L gives at most the first term of {id}.",
            nonnegative(stated.subs(log2(3 * S * A * LEG_TIME), halving) - total, {S: 2}),
        )
