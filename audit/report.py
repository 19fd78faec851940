"""What an audit found, for people and as JSON."""

import re
import sys
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from satmdp.reference import MDP
from satmdp.reference.display.digits import to_decimal
from satmdp.reference.display.result import Result, to_json
from satmdp.reference.formats.arrays import Layout
from satmdp.reference.quantities.table import QUANTITIES
from satmdp.reference.results import Extended
from .judging.kinds import FEATURES, KINDS
from .questions.question import Question
from .running.implementations import Implementation, name_of
from .running.programs import Program
from .running.worker import DEFAULT_TIMEOUT

FORMAT = "satmdp-audit/1"
_SHOWN_IDS = 6


@dataclass(frozen=True, kw_only=True)
class Failure(Result):
    """One kind of fault, on the smallest `case` found for it.

    `actual` is None where no answer came. `case_ids` are the cases that failed in a like way,
    `shared` names what they all have, and `test` is a pytest function that repeats it.
    """

    case: Question
    actual: Any
    error: Extended | None
    message: str
    kind: str
    case_ids: tuple[str, ...]
    shared: tuple[str, ...]
    test: str

    @property
    def model(self) -> MDP | None:
        """The case's model. A bound has none."""
        return self.case.model

    @property
    def expected(self) -> Any:
        """The case's exact answer."""
        return self.case.expected

    def to_json(self) -> dict[str, Any]:
        """One entry of a report's `failures`."""
        return {
            "id": self.case.id,
            **self.case.exact_inputs(),
            "expected": to_json(self.expected),
            "actual": to_json(self.actual),
            "error": to_json(self.error),
            "message": self.message,
            "kind": self.kind,
            "case_ids": list(self.case_ids),
            "shared": list(self.shared),
            "test": self.test,
        }

    def _blocks(self) -> Iterator[str]:
        yield f"{self.kind}: {KINDS[self.kind]}"
        yield f"  failed     {_some(self.case_ids)}"
        if others := [FEATURES[feature] for feature in self.shared if feature != self.kind]:
            yield f"  all have   {'; '.join(others)}"
        yield from self.case.describe(self.actual, self.message)
        yield from ("", *textwrap.indent(self.test, "    ").splitlines())


@dataclass(frozen=True, kw_only=True)
class Report(Result):
    """The result of `audit`. The tuples of text hold case ids.

    `failures` has one entry for each kind of fault, smallest first. Cases are `skipped` only
    after a failure, to keep repeated hangs and crashes from taking long. On the `slow` ones, which
    are hard, time ran out. The `mended` ones pass though the baseline lists them.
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
    slow: tuple[str, ...]
    mended: tuple[str, ...]

    @property
    def verdict(self) -> Literal["passed", "failed", "inconclusive"]:
        """It is inconclusive if nothing went wrong but that time ran out on hard cases."""
        if self.failed or self.mended:
            return "failed"
        allowed = self.options["allow_slow"] and len(self.slow) < self.cases
        return "inconclusive" if self.slow and not allowed else "passed"

    @property
    def passed(self) -> bool:
        """Whether that is the verdict."""
        return self.verdict == "passed"

    def to_json(self) -> dict[str, Any]:
        """The data that `satmdp audit --json` prints."""
        lists = ("failed", "failed_as_expected", "passed_unexpectedly", "skipped", "slow", "mended")
        return {
            "format": FORMAT,
            "passed": self.passed,
            "verdict": self.verdict,
            "implementation": self.implementation,
            "quantity": self.quantity,
            "options": to_json(self.options),
            "cases": self.cases,
            "failures": [failure.to_json() for failure in self.failures],
            **{name: list(getattr(self, name)) for name in lists},
        }

    def _blocks(self) -> Iterator[str]:
        options, right = self.options, self.cases - len(self.failed_as_expected) - len(self.slow)
        verdict = {
            "passed": f"passed {right}",
            "failed": f"FAILED {len(self.failed)}"
            if self.failed
            else f"FAILED the baseline in {len(self.mended)}",
            "inconclusive": f"inconclusive, as time ran out on {len(self.slow)}",
        }[self.verdict]
        assumed = ", ".join(options["assume"]) if self.quantity in QUANTITIES else "its hypotheses"
        yield from [
            f"{self.implementation}: {verdict} of {self.cases} cases of {self.quantity}",
            f"({assumed}; tolerance {to_decimal(options['tolerance'])}; "
            f"case set {options['case_set']}, seed {options['seed']})",
        ]
        shown = {case_id for failure in self.failures for case_id in failure.case_ids}
        for ids, what in (
            (tuple(i for i in self.failed if i not in shown), "failed too, with no case shown"),
            (self.failed_as_expected, "failed as expected"),
            (
                tuple(i for i in self.passed_unexpectedly if i not in self.mended),
                "passed, though expected to fail",
            ),
            (self.mended, "now pass, so run with --update-baseline"),
            (self.slow, "out of time on a hard case"),
            (self.skipped, "skipped, after a hang or many crashes"),
        ):
            if ids:
                yield f"{what}: {_some(ids)}"
        if self.verdict == "inconclusive":
            yield "slow is not wrong: raise --timeout, or let the rest decide with --allow-slow"
        for failure in self.failures:
            yield from ("", *failure._blocks())


def pasted_test(
    case: Question,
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
            ("layout", layout, "sas"),
            ("tolerance", to_decimal(tolerance, digits=17), "1e-6"),
            ("timeout", timeout, DEFAULT_TIMEOUT),
        )
        if value != default
    ]
    further, first, made = case.source()
    imports, body = [*further, *imports], [first, f"{made}.check({target}{''.join(options)})"]
    name = re.sub(r"\W", "_", f"{case.quantity}_{case.id}")
    return "\n".join([*imports, "", f"def test_{name}():", *(f"    {line}" for line in body)])


def _some(ids: tuple[str, ...]) -> str:
    more = len(ids) - _SHOWN_IDS
    return ", ".join(ids[:_SHOWN_IDS]) + (f" and {more} more" if more > 0 else "")
