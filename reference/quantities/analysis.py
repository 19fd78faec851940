"""All quantities of a model at once, with their witnesses."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from ..budget import DEFAULT_SECONDS, Budget, read_budget
from ..display.result import any_digits
from ..errors import InvalidInput, quoted
from ..model.float_intake import read_sigma
from ..model.mdp import MDP
from ..model.rationals import Exact, to_json
from ..results import Enclosure, Extended, Policy, Witness
from ..solvers.outcome import Outcome
from ..solvers.workbench import Workbench

FORMAT = "satmdp-analysis/1"
SIGMA_KEYS = ("sigma_margin", "min_sigma_gap", "max_sigma_gap")
KEYS = (
    *("states", "actions", "communicating", "optimal_gains", "optimal_gain", "optimal_policy"),
    *("diameter", "worst_case_diameter", "gap", "start_state_gap", *SIGMA_KEYS),
)


@any_digits
@dataclass(frozen=True, kw_only=True)
class Analysis:
    """The quantities of section 1.1, named as in docs/quantities.md.

    A value is None where it is undefined, or was not asked for: `computed` tells which.
    It is an Enclosure where a search's budget ended.
    """

    model: MDP = field(repr=False)
    sigma: Fraction | None
    computed: tuple[str, ...] = field(repr=False)
    states: int
    actions: int
    communicating: bool
    optimal_gains: tuple[Fraction, ...] | None = None
    optimal_gain: Fraction | None = None
    optimal_policy: Policy | None = None
    diameter: Extended | None = None
    worst_case_diameter: Fraction | Enclosure | None = None
    gap: Fraction | Enclosure | None = None
    start_state_gap: Fraction | Enclosure | None = None
    sigma_margin: Fraction | None = None
    min_sigma_gap: Fraction | Enclosure | None = None
    max_sigma_gap: Fraction | None = None
    witnesses: Mapping[str, Witness] = field(repr=False, hash=False)

    @property
    def conclusive(self) -> bool:
        """Whether every search finished, so that no value is an Enclosure."""
        return not any(isinstance(getattr(self, key), Enclosure) for key in self.computed)

    def to_json(self) -> dict[str, Any]:
        """The data that `satmdp analyze --json` prints, without the bounds."""
        return {
            "format": FORMAT,
            "sigma": to_json(self.sigma),
            **{key: _plain(getattr(self, key)) for key in self.computed},
            "witnesses": {
                key: {name: _plain(value) for name, value in vars(witness).items()}
                for key, witness in self.witnesses.items()
            },
        }


def analyze(
    mdp: MDP,
    sigma: Exact | float | None = None,
    *,
    only: Iterable[str] | None = None,
    budget: Budget | float | None = DEFAULT_SECONDS,
    progress: Callable[[str], None] | None = None,
) -> Analysis:
    """Compute the model's quantities, or `only` those named.

    `budget` limits each search: seconds, a Budget, or None for no limit. `progress` is called
    with each key as work on it starts.
    """
    level = None if sigma is None else read_sigma(sigma)
    keys = KEYS if only is None else _chosen(only, level)
    bench = Workbench(mdp, read_budget(budget))
    values: dict[str, Any] = {
        "states": mdp.num_states,
        "actions": mdp.num_actions,
        "communicating": bench.communicating,
    }
    witnesses: dict[str, Witness] = {}
    for key in keys:
        if key in values:
            continue
        if progress:
            progress(key)
        found = values[key] = _compute(bench, key, level)
        if isinstance(found, Outcome):
            values[key], witnesses[key] = found
        elif isinstance(found, Witness):
            values[key], witnesses[key] = found.value, found
        elif key == "optimal_gain" and found is not None:
            witnesses[key] = Witness(found, bench.optimal_policy, 0)
    return Analysis(model=mdp, sigma=level, computed=keys, witnesses=witnesses, **values)


def _compute(bench: Workbench, key: str, sigma: Fraction | None) -> Any:
    if key not in SIGMA_KEYS:
        return getattr(bench, key)
    if sigma is None:
        return None
    if key == "sigma_margin":
        return None if bench.optimal_gain is None else bench.optimal_gain - sigma
    return getattr(bench, key)(sigma)


def _chosen(only: Iterable[str], sigma: Fraction | None) -> tuple[str, ...]:
    asked = [only] if isinstance(only, str) or not isinstance(only, Iterable) else list(only)
    for key in asked:
        if key not in KEYS:
            raise InvalidInput(f"no quantity {quoted(key)}; choose from {', '.join(KEYS)}")
        if key in SIGMA_KEYS and sigma is None:
            raise InvalidInput(f"{key} needs a satisfaction level; give sigma")
    return tuple(key for key in KEYS if key in asked)


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(entry) for entry in value]
    return value if isinstance(value, int) else to_json(value)
