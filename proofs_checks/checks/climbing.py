"""Climbing towards a counterexample, and shrinking one. Floats steer; exact comparisons decide."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from random import Random
from typing import NamedTuple

from satmdp.reference import AssumptionError, BudgetExceeded
from satmdp.reference.budget import TooCostly, counting
from ..search.moves import neighbour
from ..search.simpler import simplifications
from ..search.space import Space, fingerprint
from ..search.starts import random_case
from .evidence import Case, Finding
from .tally import Reading, Sides, Tally

# A case is given up after so many rounds of the solvers, unless the user supplied its model.
_MOST_ROUNDS = 2000
_SHRINKING_STEPS = 20_000
# A climb stops after so many moves without progress, and more for each state and action.
_PATIENCE, _PATIENCE_PER_PAIR = 60, 10
# On given models there may be few cases: so many repeats in a row end the search.
_MOST_REPEATS = 300
# What a case outside the space costs, against one inside.
_REJECTION = 0.5
_NOWHERE = (-math.inf, 0.0)

Height = tuple[float, float]


class Style(NamedTuple):
    """How one climb goes. They differ, since each way has its traps."""

    graph: bool = False
    resize: bool = True
    # A ratio can creep up to 1 far from any counterexample, and a difference down to 0.
    by_ratio: bool = True
    # The comparison to follow, as one that is always tight would hide the others.
    focus: int | None = None

    def height(self, reading: Reading) -> Height:
        if reading.unmet:
            number, left, right = reading.unmet
            return -1 / (number + 1), -abs(left - right) / (abs(left) + abs(right) or 1)
        sides = reading.sides
        if sides and self.focus is not None:
            sides = (sides[self.focus % len(sides)],)
        return max((self._height(*pair) for pair in sides), default=_NOWHERE)

    def _height(self, left: float, right: float) -> Height:
        """A tier, and a number that reaches 0 where the claim is about to fail."""
        if not self.by_ratio:
            # Sides that are both 0 say nothing, and would hold the climb.
            return (1 if left or right else 0), left - right
        if left > 0 < right or left < 0 > right:
            return 2, -abs(math.log(abs(left)) - math.log(abs(right)))
        return (1, 0) if left == 0 else (0, left - right)


@dataclass
class Climber:
    """It works for `steps`, or until the `deadline` of time.time(), and stops at a failure.

    A small case is one step. A larger one counts as more, by the rounds that its solvers take.
    """

    sides: Sides
    space: Space
    rng: Random
    steps: float = 0
    tally: Tally = field(default_factory=Tally)
    deadline: float = math.inf
    # What a step of these sides costs, against a usual one.
    cost: int = 1
    _repeats: int = 0

    def sample(self, count: int) -> list[tuple[Case, Reading]]:
        """Examine random cases."""
        seen = []
        for _ in range(count):
            if self._is_working and (case := self._start(self.rng.random() < 0.3, {})):
                seen.append((case, self.visit(case)))
        return seen

    def climb(self, seen: Sequence[tuple[Case, Reading]]) -> None:
        """From the highest case seen and from the smallest, and then from others and new ones."""
        rising = sorted(seen, key=lambda pair: Style().height(pair[1]))
        best_by_size = {(case["model"].num_states, _pairs(case)): case for case, _ in rising}
        rng, known = self.rng, list(best_by_size.values())
        for first in (rising[-1][0], best_by_size[min(best_by_size)]) if seen else ():
            self._ascend(first, Style(), spare=self.steps / 2)
        while self._is_working:
            focus = rng.randrange(1000) if rng.random() < 0.3 else None
            style = Style(rng.random() < 0.3, rng.random() < 0.5, rng.random() < 0.8, focus)
            base = rng.choice(known) if known else {}
            if start := base if known and rng.random() < 0.3 else self._start(style.graph, base):
                self._ascend(start, style)

    def shrink(self) -> None:
        """Replace the counterexample by the simplest that small changes lead to."""
        if found := self.tally.counterexample:
            self.steps, self.deadline = _SHRINKING_STEPS, math.inf
            self.tally.counterexample = self._simplest(found, lambda case: self._read(case).failure)

    def tidy(self) -> None:
        """Simplify the tightest case, as far as it stays as tight."""

        def as_tight(case: Case) -> Finding | None:
            self.visit(case)
            return self.tally.slack if self.tally.slack and self.tally.slack.case is case else None

        if self.tally.slack and not self.tally.counterexample:
            self._simplest(self.tally.slack, as_tight)

    def visit(self, case: Case) -> Reading:
        reading = self._read(case)
        self.tally.counterexample = self.tally.counterexample or reading.failure
        return reading

    @property
    def _is_working(self) -> bool:
        exhausted = not self.space.is_free and self._repeats > _MOST_REPEATS
        over = self.steps <= 0 or time.time() >= self.deadline
        return not (exhausted or over or self.tally.counterexample)

    def _ascend(self, case: Case, style: Style, spare: float = 0) -> None:
        """Take each move that is no worse, so that plateaus are crossed. Leave `spare` steps."""
        if not self._is_working:
            return
        height = mark = style.height(self.visit(case))
        idle = 0
        while self._is_working and self.steps > spare:
            if (idle := idle + 1) > _PATIENCE + _PATIENCE_PER_PAIR * _pairs(case):
                return
            other = neighbour(case, self.space, self.rng, graph=style.graph, resize=style.resize)
            if (reached := style.height(self.visit(other))) >= height:
                case, height = other, reached
                # Progress closes a share of what is left, or a slow creep would never end.
                if height > (mark[0], 0.98 * mark[1] if mark[1] < -1e-7 else math.inf):
                    mark, idle = height, 0

    def _start(self, graph: bool, base: Case) -> Case | None:
        self.steps -= 2
        try:
            with counting(_MOST_ROUNDS):
                return random_case(self.space, self.rng, graph=graph, base=base)
        except TooCostly:
            self.steps -= _MOST_ROUNDS / 10
            return None

    def _read(self, case: Case) -> Reading:
        """Nothing for a case outside the space or the hypotheses, or one that costs too much."""
        reading, model, weight = Reading(), case["model"], _REJECTION
        examined = self.tally.examined
        with counting(_MOST_ROUNDS if self.space.is_free else math.inf) as rounds:
            try:
                if self.space.admits(case):
                    weight = self.cost * (1 + len(self.space.named("other_model")))
                    reading = self.tally.examine(self.sides, case)
            except AssumptionError:
                pass
            except (TooCostly, BudgetExceeded):
                self.tally.too_costly += 1
        self._repeats = self._repeats + 1 if self.tally.examined == examined else 0
        # Fitted so that a step takes about the same time at every size.
        work = 0.7 + _pairs(case) / 20 + rounds.count * (2 + model.num_states) / 50
        self.steps -= weight * work
        return reading

    def _simplest(self, found: Finding, keeps: Callable[[Case], Finding | None]) -> Finding:
        """Go round the simplifications until none of them is kept."""
        position, changed = 0, False
        while self.steps > 0 and time.time() < self.deadline:
            rank = _complexity(found.case)
            for build in islice(simplifications(found.case, self.space), position, None):
                if self.steps > 0 and _complexity(case := build()) < rank and (kept := keeps(case)):
                    found, changed = kept, True
                    break
                position += 1
            else:
                if not changed:
                    break
                position, changed = 0, False
        return found


def _pairs(case: Case) -> int:
    return sum(map(len, case["model"].transitions))


def _complexity(case: Case) -> tuple[int, int, int, int]:
    """The size; the actions that differ; the length as text; and then the smaller numbers."""
    model, text = case["model"], fingerprint(case)
    distinct = sum(
        len(set(zip(*state, strict=True)))
        for state in zip(model.transitions, model.rewards, strict=True)
    )
    return _pairs(case), distinct, len(text), sum(text.encode())
