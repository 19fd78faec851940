"""What an audit found, for people and as JSON."""

import re
import sys
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from satmdp.reference import MDP
from satmdp.reference.display.result import any_digits
from satmdp.reference.formats.arrays import Layout
from satmdp.reference.model.rationals import brief, to_decimal
from satmdp.reference.results import Extended

from .documents import exact_inputs
from .judging.answers import as_json, show
from .judging.by_shape import QUANTITIES
from .judging.diagnosis import KINDS
from .questions.bound_case import AnyCase, BoundCase
from .questions.case import DEFAULT_TIMEOUT, Case, inputs
from .running.implementations import Implementation, name_of
from .running.programs import Program

FORMAT = "satmdp-audit/1"
_SHOWN_IDS = 6
_SHOWN_ROWS = 40


@any_digits
@dataclass(frozen=True, kw_only=True)
class Failure:
    """One kind of fault, on the smallest `case` found for it.

    `actual` is None where no answer came. `case_ids` are the cases that failed in a like way,
    and `test` is the source of a pytest function that repeats the failure.
    """

    case: AnyCase
    actual: Any
    error: Extended | None
    message: str
    kind: str
    case_ids: tuple[str, ...]
    test: str

    @property
    def model(self) -> MDP | None:
        """The case's model. A bound has none."""
        return self.case.model if isinstance(self.case, Case) else None

    @property
    def expected(self) -> Any:
        """The case's exact answer."""
        return self.case.expected

    def to_json(self) -> dict[str, Any]:
        """One entry of a report's `failures`."""
        return {
            "id": self.case.id,
            **exact_inputs(self.case),
            "expected": as_json(self.expected),
            "actual": as_json(self.actual),
            "error": as_json(self.error),
            "message": self.message,
            "kind": self.kind,
            "case_ids": list(self.case_ids),
            "test": self.test,
        }

    def __str__(self) -> str:
        lines = [f"{self.kind}: {KINDS[self.kind]}", f"  failed     {_some(self.case_ids)}"]
        lines += describe(self.case, self.actual, self.message)
        return "\n".join([*lines, "", textwrap.indent(self.test, "    ")])


@dataclass(frozen=True, kw_only=True)
class Report:
    """The result of `audit`. The tuples of text hold case ids.

    `failures` has one entry for each kind of fault, smallest first. Cases are `skipped` only
    after a failure, to keep repeated hangs and crashes from taking long.
    """

    implementation: str
    quantity: str
    options: Mapping[str, Any]
    cases: int
    failures: tuple[Failure, ...]
    failed: tuple[str, ...]
    failed_as_expected: tuple[str, ...]
    passed_unexpectedly: tuple[str, ...]
    skipped: tuple[str, ...]

    @property
    def passed(self) -> bool:
        """Whether nothing failed but what was expected to."""
        return not self.failed

    def to_json(self) -> dict[str, Any]:
        """The data that `satmdp audit --json` prints."""
        lists = ("failed", "failed_as_expected", "passed_unexpectedly", "skipped")
        return {
            "format": FORMAT,
            "passed": self.passed,
            "implementation": self.implementation,
            "quantity": self.quantity,
            "options": {name: as_json(value) for name, value in self.options.items()},
            "cases": self.cases,
            "failures": [failure.to_json() for failure in self.failures],
            **{name: list(getattr(self, name)) for name in lists},
        }

    def __str__(self) -> str:
        options, right = self.options, self.cases - len(self.failed_as_expected)
        verdict = f"passed {right}" if self.passed else f"FAILED {len(self.failed)}"
        assumed = ", ".join(options["assume"]) if self.quantity in QUANTITIES else "its hypotheses"
        lines = [
            f"{_escaped(self.implementation)}: {verdict} of {self.cases} cases of {self.quantity}",
            f"({assumed}; tolerance {to_decimal(options['tolerance'])}; "
            f"case set {options['case_set']}, seed {options['seed']})",
        ]
        shown = {case_id for failure in self.failures for case_id in failure.case_ids}
        for ids, what in (
            (tuple(i for i in self.failed if i not in shown), "failed, but did not shrink as far"),
            (self.failed_as_expected, "failed as expected"),
            (self.passed_unexpectedly, "passed, though expected to fail"),
            (self.skipped, "skipped, after a hang or many crashes"),
        ):
            if ids:
                lines.append(f"{what}: {_some(ids)}")
        return "\n\n".join(["\n".join(lines), *map(str, self.failures)])


def describe(case: AnyCase, actual: Any, message: str) -> list[str]:
    """The lines that show a case and a wrong answer to it."""
    fields = _inputs_shown(case)
    one_of = case.quantity.endswith(("_policy", "_bias"))
    fields.append(("expected", show(case.expected) + (", or an equivalent" if one_of else "")))
    fields += [("actual", "no answer" if actual is None else show(actual)), ("error", message)]
    return [f"  {name:<10} {_escaped(text)}" for name, text in fields]


def _inputs_shown(case: AnyCase) -> list[tuple[str, str]]:
    if isinstance(case, BoundCase):
        return [("values", ", ".join(f"{name}={x}" for name, x in case.keywords().items()))]
    mdp = case.model
    rows = [
        f"state {s}, action {a}: reward {brief(mdp.rewards[s][a])}, to "
        + ", ".join(f"{t}" if p == 1 else f"{t} with {brief(p)}" for t, p in row.items())
        for s, rows in enumerate(mdp.transitions[: _SHOWN_ROWS + 1])
        for a, row in enumerate(rows[: _SHOWN_ROWS + 1])
    ]
    fields = [("model", f"S = {mdp.num_states}, A = {mdp.num_actions}")]
    fields += [("", row) for row in rows if len(rows) <= _SHOWN_ROWS]
    return fields + [(name, show(value)) for name, value in inputs(case).items()]


def pasted_test(
    case: AnyCase,
    implementation: Implementation,
    layout: Layout,
    tolerance: Fraction,
    timeout: float,
) -> str:
    """A pytest function that fails until the implementation is right on this case."""
    imports = [f"from satmdp.audit import {type(case).__name__}"]
    if isinstance(implementation, Program):
        imports[0] += ", Program"
        target = f"Program({name_of(implementation)!r})"
    elif isinstance(implementation, str):
        target = repr(implementation)
    else:
        target, module = name_of(implementation), getattr(implementation, "__module__", "")
        if module == "__main__" or getattr(sys.modules.get(module), target, 0) != implementation:
            target = target if target.isidentifier() else "your_function"
        else:
            imports.append(f"from {module} import {target}")
    options = [
        f", {name}={value!r}"
        for name, value, default in (
            ("layout", layout, "sas" if isinstance(case, Case) else layout),
            ("tolerance", to_decimal(tolerance, digits=17), "1e-6"),
            ("timeout", timeout, DEFAULT_TIMEOUT),
        )
        if value != default
    ]
    if isinstance(case, BoundCase):
        body = [f"values = {exact_inputs(case)['values']!r}"]
        made = f"BoundCase({case.quantity!r}, values)"
    else:
        imports.insert(0, "from satmdp import MDP")
        rows = [list(rows) for rows in case.model.transitions]
        body = [f"model = MDP({rows!r}, {as_json(case.model.rewards)!r})"]
        others = "".join(f", {name}={as_json(value)!r}" for name, value in inputs(case).items())
        made = f"Case({case.quantity!r}, model{others})"
    body.append(f"{made}.check({target}{''.join(options)})")
    name = re.sub(r"\W", "_", f"{case.quantity}_{case.id}")
    return "\n".join([*imports, "", f"def test_{name}():", *(f"    {line}" for line in body)])


def _some(ids: tuple[str, ...]) -> str:
    more = len(ids) - _SHOWN_IDS
    return ", ".join(ids[:_SHOWN_IDS]) + (f" and {more} more" if more > 0 else "")


def _escaped(text: str) -> str:
    """The audited code's words cannot steer the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
