"""The best recurrent class with a gain below a level, by Lawler's partitioning.

In a communicating model the gains that do not depend on the start are exactly those of
recurrent classes, so this one search gives Δ_g (below ρ*) and Δ^{σ,−} (below σ).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from satmdp.reference.budget import spend
from satmdp.reference.model.mdp import MDP
from ..gain.communicating import optimise_past
from ..graph import Box, Choice, end_component_of, end_components, moving

# A box, the states that the class must hold, and a policy to start from.
Node = tuple[Box, list[int], Choice]


@dataclass
class Incumbent:
    """The best class found so far with a gain below `level`."""

    level: Fraction
    gain: Fraction
    members: Choice

    def offer(self, gain: Fraction, members: Choice) -> None:
        if self.gain < gain < self.level:
            self.gain, self.members = gain, members


def partition(mdp: MDP, incumbent: Incumbent, *, use_least: bool) -> Iterator[None]:
    """Yields between nodes. When it is exhausted, the incumbent is the best there is.

    Classes of one state are left to the caller: a model can have so many that splitting them off
    one by one would never end. With `use_least`, a box whose least gain reaches the level is
    dropped too.
    """
    stack: list[Iterator[Node]] = [iter([(moving(mdp), [], {})])]
    while stack:
        if (node := next(stack[-1], None)) is None:
            stack.pop()
            continue
        if len(stack) > 1:
            yield
        spend()
        box, required, hint = node
        for part in parts_of(mdp, box, required):
            if (top := optimise_past(mdp, part, incumbent.gain, start=hint)) is None:
                continue
            members = top.recurrent(mdp)
            incumbent.offer(top.gain, members)
            if top.gain < incumbent.level:
                continue
            if use_least:
                bottom = optimise_past(mdp, part, incumbent.level, sign=-1)
                if bottom is None or bottom.gain >= incumbent.level:
                    continue
                incumbent.offer(bottom.gain, bottom.recurrent(mdp))
            stack.append(without_class(part, required, members, top.choice))


def parts_of(mdp: MDP, box: Box, required: list[int]) -> list[Box]:
    """The end components in which a node's classes lie."""
    if not required:
        return end_components(mdp, box)
    component = end_component_of(mdp, box, required)
    return [component] if component else []


def without_class(box: Box, required: list[int], members: Choice, hint: Choice) -> Iterator[Node]:
    """Nodes that hold every class of this node except `members`, each once.

    Another class lacks some first pair of `members`: it holds the earlier pairs, and not that one.
    """
    fixed, held = dict(box), dict.fromkeys(required)
    for state, action in members.items():
        others = [other for other in box[state] if other != action]
        if others or state not in held:
            yield {**fixed, state: others}, list(held), hint
        fixed[state], held[state] = (action,), None
