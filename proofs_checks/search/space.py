"""The cases that a search may visit. The names in a case say what each entry is."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from satmdp.reference import MDP
from satmdp.reference.budget import spend
from satmdp.reference.definitions import policies
from satmdp.reference.quantities.model_classes import PROPERTIES, chain_shape, properties
from satmdp.reference.results import Extended
from satmdp.reference.solvers import graph
from satmdp.reference.solvers.workbench import Workbench
from ..strategies import check_kind

# Named models, policies and numbers.
Case = Mapping[str, Any]

# What a conjecture may name, and what the ledger calls the same things.
VARIABLES = (
    *("model", "other_model", "policy", "other_policy", "state", "target"),
    *("sigma", "discount", "horizon", "radius"),
)
_ROLES = {
    **{name: name for name in VARIABLES},
    **dict.fromkeys(("approximation", "estimate"), "other_model"),
    **dict.fromkeys(("target", "start"), "state"),
    "other_policy": "policy",
    "steps": "horizon",
}
RAREST = Fraction(1, 10**12)


def role(name: str) -> str | None:
    """What kind of thing has this name. None for what a search must leave as it is."""
    return _ROLES.get(name)


@dataclass(frozen=True)
class Line:
    """Models along one number, which a case holds under `name`. The interval is open."""

    name: str
    lower: Extended
    upper: Extended
    model_at: Callable[[Fraction], MDP]


@dataclass(frozen=True, kw_only=True)
class Space:
    """Cases with these `names`, whose models have these properties and sizes.

    Rewards lie in [0, 1], and no probability of `model` is below `rarest`. With `models` or a
    `line`, the model is one of those, whatever its size and numbers.
    """

    names: tuple[str, ...]
    properties: frozenset[str] = frozenset()
    states: range = range(1, 9)
    actions: range = range(1, 5)
    rarest: Fraction = RAREST
    longest_horizon: int = 64
    # Whether `other_model` must have the properties too.
    both_in_class: bool = True
    models: tuple[MDP, ...] = field(default=(), repr=False)
    line: Line | None = None

    @property
    def is_free(self) -> bool:
        """Whether the search makes up the model."""
        return not self.models and self.line is None

    def named(self, wanted: str) -> list[str]:
        """The names that have this role, but for that of the line's number."""
        return [
            name
            for name in self.names
            if role(name) == wanted and not (self.line and name == self.line.name)
        ]

    def admits(self, case: Case) -> bool:
        model = case["model"]
        others = [case[name] for name in self.named("other_model")]
        if self.is_free and (
            model.num_states not in self.states
            or model.num_actions not in self.actions
            or _has_rarer(model, self.rarest)
            or any(_has_rarer(other, RAREST) for other in others)
        ):
            return False
        return all(map(self.in_class, [model, *others] if self.both_in_class else [model]))

    def in_class(self, mdp: MDP) -> bool:
        return all(holds(mdp) for name, holds in _TESTS.items() if name in self.properties)


def properties_of(kind: str) -> frozenset[str]:
    """What a kind of model stands for. The special kinds, and `aperiodic`, also communicate."""
    check_kind(kind)
    if kind in PROPERTIES.keys() - {"aperiodic"}:
        return frozenset([kind])
    return properties([kind, "communicating"], "check")


def spanned_by(cases: Sequence[Case]) -> Space:
    """The sizes and numbers that these cases reach, and the properties that they all share.

    A claim may lean on what its strategy guarantees, so a climb must not leave that.
    """
    models: list[MDP] = [case["model"] for case in cases]
    states, actions = ([getattr(m, size) for m in models] for size in ("num_states", "num_actions"))
    rows = {row for mdp in models for rows in mdp.transitions for row in rows}
    rarest = min(Fraction(min(row.weights), row.total) for row in rows)
    # These two say nothing that a claim could need, and would only hold by chance.
    shared = (name for name in _TESTS if name not in ("multichain", "slow"))
    horizons = [x for case in cases for name, x in case.items() if role(name) == "horizon"]
    return Space(
        names=tuple(cases[0]),
        properties=frozenset(name for name in shared if all(map(_TESTS[name], models))),
        states=range(min(states), max(states) + 1),
        actions=range(min(actions), max(actions) + 1),
        # A strategy that never draws slow models may have avoided them for their cost.
        rarest=RAREST if rarest < Fraction(1, 500) else rarest,
        longest_horizon=max(horizons, default=1),
        both_in_class=False,
    )


def fingerprint(case: Case) -> str:
    """The case as text, quickly. The simpler of two cases has the shorter one."""

    def of(value: Any) -> Any:
        if not isinstance(value, MDP):
            return value
        rows = [
            [
                (row.successors, row.weights, *r.as_integer_ratio())
                for row, r in zip(*x, strict=True)
            ]
            for x in zip(value.transitions, value.rewards, strict=True)
        ]
        return rows, value.initial.successors, value.initial.weights

    return repr([(name, of(value)) for name, value in case.items()])


def _has_rarer(mdp: MDP, rarest: Fraction) -> bool:
    top, bottom = rarest.as_integer_ratio()
    return any(min(r.weights) * bottom < r.total * top for rows in mdp.transitions for r in rows)


def _is_periodic(mdp: MDP) -> bool:
    """Whether every recurrent class of every policy is. A period of the whole graph settles it."""
    depth, period = {0: 0}, 0
    for state in (order := graph.reachable(mdp, graph.whole(mdp), [0])):
        successors = [j for row in mdp.transitions[state] for j in row.successors]
        for j in successors:
            period = math.gcd(period, depth[state] + 1 - depth.setdefault(j, depth[state] + 1))
    if period > 1 and len(order) == mdp.num_states:
        return True
    if any(row.successors == (s,) for s, rows in enumerate(mdp.transitions) for row in rows):
        return False
    for policy in policies(mdp):
        spend(0)
        if any(graph.period(mdp, policy, min(c)) == 1 for c in chain_shape(mdp, policy).classes):
            return False
    return True


def _is_tied(mdp: MDP) -> bool:
    """If several policies of a communicating model are optimal, one is a switch away from π*."""
    bench = Workbench(mdp)
    best = bench.optimal_policy
    return any(
        bench.under((*best[:s], a, *best[s + 1 :])).optimal_gains == bench.optimal_gains
        for s, rows in enumerate(mdp.transitions)
        for a in range(len(rows))
        if a != best[s]
    )


_TESTS: dict[str, Callable[[MDP], bool]] = {
    **PROPERTIES,
    "multichain": lambda mdp: not PROPERTIES["unichain"](mdp),
    "periodic": _is_periodic,
    "slow": lambda mdp: Workbench(mdp).diameter.value > 50,
    "tied": _is_tied,
}
