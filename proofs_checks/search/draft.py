"""A case that is being changed."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from satmdp.reference import MDP
from .space import Case, Space

Row = Mapping[int, Fraction]
ONE = Fraction(1)


class Table:
    """A model's rows and rewards in lists. A row is replaced whole, and never changed."""

    def __init__(self, mdp: MDP) -> None:
        self.rows: list[list[Row]] = [list(rows) for rows in mdp.transitions]
        self.rewards = [list(rewards) for rewards in mdp.rewards]

    def model(self, initial: Row | None = None) -> MDP:
        return MDP(self.rows, self.rewards, initial=initial)


class Draft:
    """Changes of shape keep the models, the policies and the states of a case in step."""

    def __init__(self, case: Case, space: Space) -> None:
        self.space = space
        self.values: dict[str, Any] = dict(case)
        self.main = Table(case["model"])
        self._others = {name: Table(case[name]) for name in space.named("other_model")}
        self.others = list(self._others.values())
        self.tables = [self.main, *self.others]

    @property
    def size(self) -> int:
        return len(self.main.rows)

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return [(s, a) for s, rows in enumerate(self.main.rows) for a in range(len(rows))]

    def case(self) -> Case:
        """A model that the user gave stays as it is, and the others start where it does."""
        start = None if self.space.is_free else self.values["model"].initial
        models = {name: table.model(start) for name, table in self._others.items()}
        if self.space.is_free:
            models["model"] = self.main.model()
        return self.values | models

    def set_row(self, state: int, action: int, row: Row) -> None:
        """In the model. Another model keeps its difference from it where it can."""
        old = self.main.rows[state][action]
        for table in self.others:
            if (other := table.rows[state][action]) != old:
                shifted = blend((row, ONE), (other, ONE), (old, -ONE))
                table.rows[state][action] = shifted if min(shifted.values()) > 0 else row
            else:
                table.rows[state][action] = row
        self.main.rows[state][action] = row

    def set_reward(self, state: int, action: int, reward: Fraction) -> None:
        """Likewise."""
        change = reward - self.main.rewards[state][action]
        for table in self.tables:
            shifted = table.rewards[state][action] + change
            table.rewards[state][action] = shifted if 0 <= shifted <= 1 else reward

    def copy_action(self, state: int, source: int, action: int) -> None:
        for table in self.tables:
            table.rows[state][action] = table.rows[state][source]
            table.rewards[state][action] = table.rewards[state][source]

    def add_state(self, like: int) -> int:
        """A copy of a state, which nothing leads to yet."""
        for table in self.tables:
            table.rows.append(list(table.rows[like]))
            table.rewards.append(list(table.rewards[like]))
        for name in self.space.named("policy"):
            self.values[name] = (*self.values[name], self.values[name][like])
        return self.size - 1

    def remove_state(self, gone: int, heir: int) -> None:
        """What led to it leads to its heir."""
        number = [s - 1 if s > gone else s for s in range(self.size)]
        number[gone] = number[heir]
        for table in self.tables:
            del table.rows[gone], table.rewards[gone]
            table.rows = [[renamed(row, number) for row in rows] for rows in table.rows]
        for name in self.space.named("policy"):
            self.values[name] = tuple(a for s, a in enumerate(self.values[name]) if s != gone)
        for name in self.space.named("state"):
            self.values[name] = number[self.values[name]]

    def add_action(self, like: int) -> None:
        """A copy of an action, in every state."""
        for table in self.tables:
            for rows, rewards in zip(table.rows, table.rewards, strict=True):
                rows.append(rows[like])
                rewards.append(rewards[like])

    def remove_action(self, gone: list[int]) -> None:
        """One in each state."""
        for table in self.tables:
            for state, action in enumerate(gone):
                del table.rows[state][action], table.rewards[state][action]
        for name in self.space.named("policy"):
            played = zip(self.values[name], gone, strict=True)
            self.values[name] = tuple(max(a - 1, 0) if a >= lost else a for a, lost in played)


def blend(*parts: tuple[Row, Fraction]) -> dict[int, Fraction]:
    """The sum of the rows, each times its weight, without zeros."""
    total: dict[int, Fraction] = {}
    for row, weight in parts:
        for state, probability in row.items():
            total[state] = total.get(state, 0) + weight * probability
    return {state: probability for state, probability in total.items() if probability}


def renamed(row: Row, number: list[int]) -> Row:
    return blend(*(({number[state]: probability}, ONE) for state, probability in row.items()))


def shifted(row: Row, source: int, target: int, mass: Fraction) -> Row:
    """The row with that much moved from one successor to another, or all that there is."""
    mass = min(mass, row[source])
    return blend((row, ONE), ({source: ONE}, -mass), ({target: ONE}, mass))


def likeliest(row: Row) -> int:
    return max(row, key=row.__getitem__)
