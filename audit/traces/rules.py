"""The rules that the text fixes for a run, applied one line of a trace at a time.

Where the text allows several readings, a run must keep to one of them throughout.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import Literal

from satmdp.reference import evaluate, optimal_gain
from satmdp.reference.display.digits import brief
from satmdp.reference.learners.algorithms.plan_cache import CachedPlanner
from satmdp.reference.learners.algorithms.planning import Plan
from satmdp.reference.learners.algorithms.samples import Samples
from satmdp.reference.learners.protocol import Episode
from satmdp.reference.learners.traces.reader import Step
from satmdp.reference.results import Policy

Rule = Literal["trajectory", "phase", "policy", "action", "ends-early", "ends-late", "samples"]

# What counts as a visit in an exploitation episode.
VISITED = ("acted in", "occupied", "arrived in")
# Which samples the UCRL2 inside SAT-UCRL counts.
UCRL2_COUNTS = ("its own", "its own and the initial ones")


class Broken(Exception):
    def __init__(self, rule: Rule, message: str) -> None:
        super().__init__(message)
        self.rule = rule


class Referee:
    """`begin` and `step` raise Broken at the first breach. A horizon may cut any episode."""

    def __init__(self, learner: str, actions: tuple[int, ...], sigma: Fraction | None) -> None:
        self._learner = learner
        self._sigma = sigma or Fraction(0)
        self._samples = Samples(actions)
        self._planner = CachedPlanner(self._samples, self._sigma)
        self._episode: Episode | None = None
        self._current: _Collection | _Cover | _Doubling | None = None
        self._approved: tuple[Policy, Plan, int] | None = None
        self._target = len(actions) + 1  # b
        self._length = Fraction(len(actions) * max(actions), 8)  # b_u
        self._exploring_since = 0
        self.visited = list(VISITED)
        self.counts = {
            reading: [[0] * count for count in actions]
            for reading in (UCRL2_COUNTS if learner == "sat-ucrl" else UCRL2_COUNTS[:1])
        }

    def begin(self, episode: Episode) -> None:
        last, self._episode = self._episode, episode
        if self._current is not None:
            self._current.end()
        if self._learner == "ucrl2":
            if episode.phase != "exploration":
                raise Broken("phase", f"UCRL2 has no {episode.phase}; its episodes are exploration")
            self._current = self._doubling(episode)
        elif last is None:
            if episode.phase != "initialisation":
                raise Broken("phase", f"the run starts with {episode.phase}, not initialisation")
            self._current = _Collection(self._samples, self._target, self._learner != "sat-rl2")
        elif self._continues(last, episode):
            self._current = self._doubling(episode)
        else:
            self._choose(episode)

    def step(self, step: Step) -> None:
        samples, episode = self._samples, self._episode
        assert episode is not None
        assert self._current is not None
        if samples.steps and step.state != samples.state:
            raise Broken(
                "trajectory", f"the last step led to state {samples.state}, not {step.state}"
            )
        samples.state = step.state
        self._current.step(step)
        if isinstance(self._current, _Collection):
            self._target = self._current.target
            if episode.phase == "initialisation" and UCRL2_COUNTS[1] in self.counts:
                self.counts[UCRL2_COUNTS[1]][step.state][step.action] += 1
        elif episode.policy is not None and step.action != episode.policy[step.state]:
            raise Broken(
                "action",
                f"action {step.action} is played in state {step.state}, where the episode's "
                f"policy has action {episode.policy[step.state]}",
            )
        samples.add(step.action, step.paid, step.unit, step.next_state)

    def _continues(self, last: Episode, episode: Episode) -> bool:
        """Whether this is another sub-episode of the same exploration episode of SAT-UCRL."""
        if self._learner != "sat-ucrl" or last.phase != "exploration":
            return False
        continues = (episode.number, episode.phase) == (last.number, last.phase)
        length = self._samples.steps - self._exploring_since
        if continues == (length >= self._length):
            raise Broken(
                "ends-late" if continues else "ends-early",
                f"the exploration episode {'goes on' if continues else 'ends'} after "
                f"{length:,} steps, and b_u is {brief(self._length)}",
            )
        return continues

    def _choose(self, episode: Episode) -> None:
        samples, plan = self._samples, self._planner.satisficing_plan()
        if episode.phase == "initialisation":
            raise Broken("phase", "the initialisation comes once, at the start")
        if (plan is not None) != (episode.phase == "exploitation"):
            reason = "does not communicate"
            if samples.communicating():
                gain, sign = optimal_gain(samples.model()), "<" if plan is None else "≥"
                reason = f"has optimal gain {brief(gain)} {sign} σ = {brief(self._sigma)}"
            raise Broken("phase", f"this is {episode.phase}, but the empirical MDP {reason}")
        if plan is not None:
            assert episode.policy is not None
            self._current = _Cover(self._class_of(episode.policy, plan), self.visited)
        elif self._learner == "sat-ucrl":
            self._length, self._exploring_since = 8 * self._length, samples.steps
            self._current = self._doubling(episode)
        else:
            self._target += samples.num_states
            self._current = _Collection(samples, self._target, False)

    def _doubling(self, episode: Episode) -> "_Doubling | None":
        # A line without a policy may announce the episode that the next line subdivides.
        if episode.policy is None:
            return None
        return _Doubling(self._samples, episode.policy, self.counts)

    def _class_of(self, policy: Policy, plan: Plan) -> Iterable[int]:
        """I_π, if the policy is optimal and has one class."""
        if policy == plan.policy or (policy, plan, self._samples.edges) == self._approved:
            return plan.recurrent
        model = self._samples.model()
        found, best = evaluate(model, policy), optimal_gain(model)
        if (worst := min(found.gain)) < best:
            raise Broken(
                "policy",
                f"the policy has empirical gain {brief(worst)} from state "
                f"{found.gain.index(worst)}, but {list(plan.policy)} has {brief(best)}",
            )
        if len(found.recurrent_classes) > 1:
            raise Broken(
                "policy",
                f"the policy has {len(found.recurrent_classes)} recurrent classes in the "
                "empirical MDP, and must have one",
            )
        if all(policy[state] == plan.policy[state] for state in plan.recurrent):
            # It has the plan's class, so it stays optimal for as long as the plan does.
            self._approved = (policy, plan, self._samples.edges)
        return found.recurrent_classes[0]


class _Collection:
    """GOSPRL may play anything, until the step that brings every pair to the target."""

    def __init__(self, samples: Samples, target: int, until_communicating: bool) -> None:
        self._samples = samples
        self.target = target
        self._until_communicating = until_communicating
        self._estimating = False
        self._lacking: int | None = None

    def step(self, step: Step) -> None:
        samples = self._samples
        if self._lacking is None:
            # Episodes whose target was met already have no steps, and need not be listed.
            fewest = samples.fewest()
            while self.target <= fewest:
                self.target += samples.num_states
            self._lacking = sum(pair.visits < self.target for _, _, pair in samples)
        if not self._lacking and not self._estimating:
            if not self._until_communicating or samples.communicating():
                raise Broken("ends-late", f"every pair already has its {self.target:,} samples")
            self._estimating = True  # how long the diameter estimation takes is its own affair
        self._lacking -= samples.pairs[step.state][step.action].visits + 1 == self.target

    def end(self) -> None:
        for state, action, pair in self._samples:
            if pair.visits < self.target:
                raise Broken(
                    "samples",
                    f"the last episode left action {action} in state {state} with "
                    f"{pair.visits:,} of its {self.target:,} samples",
                )
        if self._until_communicating and not self._samples.communicating():
            raise Broken(
                "ends-early", "the initialisation ends while the empirical diameter is infinite"
            )


class _Cover:
    """An exploitation episode has a step, and ends as soon as it has visited its class."""

    def __init__(self, recurrent: Iterable[int], readings: list[str]) -> None:
        self._readings = readings
        self._left = {reading: set(recurrent) for reading in VISITED}
        self._started = False

    def step(self, step: Step) -> None:
        left = self._left
        if self._started:
            going = [reading for reading in self._readings if left[reading]]
            if not going:
                raise Broken(
                    "ends-late",
                    f"every state of the policy's class has been {self._readings[0]} already"
                    + _given(self._readings),
                )
            self._readings[:] = going
        self._started = True
        left["acted in"].discard(step.state)
        left["occupied"].difference_update((step.state, step.next_state))
        left["arrived in"].discard(step.next_state)

    def end(self) -> None:
        done = [reading for reading in self._readings if not self._left[reading]]
        if not done:
            reading = self._readings[0]
            raise Broken(
                "ends-early",
                f"the last exploitation episode ended before state {min(self._left[reading])} "
                f"of its class was {reading}" + _given(self._readings),
            )
        self._readings[:] = done


class _Doubling:
    """An episode of UCRL2 ends when the pair about to be played has had max(1, N) more samples."""

    def __init__(
        self, samples: Samples, policy: Policy, counts: dict[str, list[list[int]]]
    ) -> None:
        self._samples = samples
        self._policy = policy
        self._counts = counts
        self._played = [0] * len(policy)

    def step(self, step: Step) -> None:
        self._keep(step.state, over=False)
        self._played[step.state] += 1

    def end(self) -> None:
        self._keep(self._samples.state, over=True)
        for counts in self._counts.values():
            for state, played in enumerate(self._played):
                counts[state][self._policy[state]] += played

    def _keep(self, state: int, *, over: bool) -> None:
        action, played = self._policy[state], self._played[state]
        allowed = {name: max(1, counts[state][action]) for name, counts in self._counts.items()}
        refuted = [name for name, most in allowed.items() if (played >= most) != over]
        if len(refuted) == len(allowed):
            raise Broken(
                "ends-early" if over else "ends-late",
                f"UCRL2's {'last episode ended' if over else 'episode goes on'} in state {state}, "
                f"where it had played action {action} {played:,} times, and its count allows "
                f"{allowed[refuted[0]]:,}",
            )
        for name in refuted:
            del self._counts[name]


def _given(readings: list[str]) -> str:
    return "" if len(readings) == len(VISITED) else ", which is how the run has counted visits"
