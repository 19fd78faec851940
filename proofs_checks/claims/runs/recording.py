"""Runs of a learner, kept step by step for the checks to read."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby, islice
from math import prod
from random import Random
from typing import NamedTuple

from satmdp.reference import MDP, evaluate
from satmdp.reference.learners import Episode
from satmdp.reference.learners.algorithms.base import Driven, Finite
from satmdp.reference.learners.algorithms.samples import Samples

Reward = int | Fraction
# From a state and an action to the reward and the next state.
World = Callable[[int, int], tuple[Reward, int]]


class Move(NamedTuple):
    state: int
    action: int
    reward: Reward
    next_state: int
    episode: Episode | None


@dataclass(frozen=True)
class Played:
    """An episode, with the empirical model and the counts N(s, a) at its start."""

    episode: Episode
    estimate: MDP
    counts: Sequence[Sequence[int]]
    moves: Sequence[Move]

    @property
    def frequency(self) -> int:
        """The paper's freq_k."""
        policy = self.episode.policy
        if self.episode.phase != "exploitation" or policy is None:
            return min(map(min, self.counts))
        classes = evaluate(self.estimate, policy).recurrent_classes
        return min(self.counts[state][policy[state]] for members in classes for state in members)


def actions_of(model: MDP) -> list[int]:
    return [len(rows) for rows in model.transitions]


def drawn(model: MDP, seed: object) -> World:
    """The model, with Bernoulli rewards."""
    random = Random(str(seed))

    def outcome(state: int, action: int) -> tuple[Reward, int]:
        row = model.transitions[state][action]
        (successor,) = random.choices(row.successors, row.weights)
        return int(random.random() < model.rewards[state][action]), successor

    return outcome


def certain(model: MDP, rewards: Sequence[Sequence[Reward]] | None = None) -> World:
    """A model whose moves are sure. A pair always pays its mean, or its entry of `rewards`."""

    def outcome(state: int, action: int) -> tuple[Reward, int]:
        (successor,) = model.transitions[state][action]
        return (rewards or model.rewards)[state][action], successor

    return outcome


def scripted(rewards: Iterable[Reward], next_states: Iterable[int]) -> World:
    """These outcomes in turn, whatever is played."""
    outcomes = zip(rewards, next_states, strict=True)
    return lambda state, action: next(outcomes)


def walk(learner: Driven, world: World, horizon: int) -> list[Move]:
    """The steps from state 0, until the horizon or until the learner has finished."""

    def moves(state: int) -> Iterator[Move]:
        while not (isinstance(learner, Finite) and learner.finished):
            action = learner.act(state)
            move = Move(state, action, *world(state, action), learner.episode)
            learner.observe(move.reward, state := move.next_state)
            yield move

    return list(islice(moves(0), horizon))


def episodes(model: MDP, moves: Iterable[Move]) -> list[Played]:
    """From the initialisation on. The last one may be cut short.

    A learner names only the episodes in which it acts. The numbers that it skips are exploration
    episodes without a step.
    """
    samples, played = Samples(actions_of(model)), list[Played]()
    for _, group in groupby(moves, lambda move: move.episode and move.episode.number):
        steps = list(group)
        episode = steps[0].episode
        assert episode is not None
        before = samples.model(), [[pair.visits for pair in pairs] for pairs in samples.pairs]
        for number in range(len(played), episode.number):
            played.append(Played(Episode(number, "exploration"), *before, ()))
        played.append(Played(episode, *before, steps))
        for move in steps:
            samples.add(move.action, *move.reward.as_integer_ratio(), move.next_state)
    return played


def chance(model: MDP, moves: Iterable[Move]) -> Fraction:
    """The probability of these outcomes, with Bernoulli rewards."""

    def one(state: int, action: int, reward: Reward, next_state: int) -> Fraction:
        mean, row = model.rewards[state][action], model.transitions[state][action]
        return {0: 1 - mean, 1: mean}[int(reward)] * row.get(next_state, Fraction(0))

    return prod((one(*move[:4]) for move in moves), start=Fraction(1))
