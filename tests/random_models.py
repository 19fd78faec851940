"""Seeded small models, rich in ties, cycles, several classes and tiny probabilities."""

from fractions import Fraction
from math import prod
from random import Random

from satmdp import MDP

TINY = [Fraction(1, 10**6), Fraction(1, 10**30), Fraction(1, 10**400)]


def random_model(seed, max_states=5, max_policies=48):
    rng = Random(seed)
    size = rng.randint(1, max_states)
    counts = [rng.choice([1, 2, 2, 3]) for _ in range(size)]
    while prod(counts) > max_policies:
        counts[rng.randrange(size)] = 1
    widths = rng.choice([[1], [1, 1, 2], [1, 2, 3], [2, 3], [size]])
    tiny = rng.choice([None, None, None, *TINY])
    levels = rng.choice(
        [
            [0, 1],
            [0, 0, 0, 1],
            [0, Fraction(1, 2), 1],
            [Fraction(k, 12) for k in range(13)],
            [0, Fraction(1, 2), Fraction(1, 2) + TINY[1], 1],
            [-3, Fraction(-1, 7), 0, 20],
        ]
    )
    loops, ring = rng.choice([0, 0, 0.4]), rng.random() < 0.6

    def row(state, forced):
        if forced is None and rng.random() < loops:
            return {state: 1}
        support = set() if forced is None else {forced}
        width = min(rng.choice(widths), size)
        while len(support) < width:
            support.add(rng.randrange(size))
        weights = {s: Fraction(rng.randint(1, 3)) for s in sorted(support)}
        if tiny and rng.random() < 0.4:
            weights[rng.choice(sorted(support))] = tiny
        return {s: weight / sum(weights.values()) for s, weight in weights.items()}

    transitions = []
    for state, count in enumerate(counts):
        link = rng.randrange(count) if ring else None
        transitions.append(
            [row(state, (state + 1) % size if a == link else None) for a in range(count)]
        )
    return MDP(transitions, [[rng.choice(levels) for _ in range(count)] for count in counts])


def rare_exits(seed):
    """10 to 20 states, so floats take part, with probabilities that round to 0 beside 1."""
    rng = Random(seed)
    size, rare = rng.randint(10, 20), Fraction(1, 10 ** rng.choice([17, 17, 30, 400]))

    def row(usual, other):
        p = rng.choice([rare, rare, rare, Fraction(1, 2), 1])
        return {usual: 1} if usual == other else {usual: 1 - p, other: p}

    return MDP(
        [
            [row(s, (s + 1) % size), row(rng.randrange(size), rng.randrange(size))]
            for s in range(size)
        ],
        [[Fraction(rng.randint(0, 4), 4) for _ in range(2)] for _ in range(size)],
    )


def random_policy(mdp, rng):
    return tuple(rng.randrange(len(rows)) for rows in mdp.transitions)


def random_shares(mdp, rng):
    """A randomised policy, with some probabilities of 0."""
    weights = [rng.sample([1, 2, 0, 0, 3], len(rows)) for rows in mdp.transitions]
    weights = [row if any(row) else [1] * len(row) for row in weights]
    return tuple(tuple(Fraction(weight, sum(row)) for weight in row) for row in weights)


def relabelled(mdp, rng):
    """The same model with states and actions shuffled, the old state of each new one, and for each
    old state the old action of each new one.
    """
    states = rng.sample(range(mdp.num_states), mdp.num_states)
    orders = {s: rng.sample(range(len(mdp.rewards[s])), len(mdp.rewards[s])) for s in states}
    transitions = [
        [{states.index(j): p for j, p in mdp.transitions[s][a].items()} for a in orders[s]]
        for s in states
    ]
    rewards = [[mdp.rewards[s][a] for a in orders[s]] for s in states]
    initial = {states.index(s): p for s, p in mdp.initial.items()}
    return MDP(transitions, rewards, initial=initial), states, orders
