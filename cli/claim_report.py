"""The ledger and conjectures, printed for people."""

import textwrap
from collections import Counter
from collections.abc import Iterable

from satmdp.proofs_checks import ClaimResult, ConjectureResult, LedgerReport
from satmdp.proofs_checks.checks import describe
from satmdp.proofs_checks.checks.evidence import Evidence
from satmdp.proofs_checks.claims import CLAIMS

from . import output

_WIDTH = 100


def print_ledger(report: LedgerReport) -> None:
    rows = [
        [id, _verdict(result), result.proof, describe.ratio(result.slack), _summary(result)]
        for id, result in report.claims.items()
    ]
    output.print_table(["claim", "verdict", "printed proof", "ratio", ""], rows)
    counts = Counter(result.verdict for result in report.claims.values())
    print(f"\n{', '.join(f'{count} {verdict}' for verdict, count in counts.most_common())}.")
    print("The ratio is the largest left side over right side found. `satmdp check ID` explains.")


def print_explained(report: LedgerReport) -> None:
    for number, result in enumerate(report.claims.values()):
        print("\n" * bool(number), end="")
        _explain(result, "")


def print_conjecture(found: ConjectureResult) -> None:
    print(f"{output.printable(found.statement)}, on {found.assume} models: {found.verdict}")
    _say("", f"Evidence: {found.reason}.")
    _print_findings(found, "")
    if found.verdict == "tested" and found.best_constant is not None:
        exact = output.short_fraction(found.best_constant)
        _say(
            "",
            f"Best constant found: {exact or describe.ratio(found.slack)}. Sampling is no proof.",
        )


def _verdict(result: ClaimResult) -> str:
    recorded = f" (recorded: {result.recorded})" * (result.verdict != result.recorded)
    return result.verdict + recorded


def _summary(result: ClaimResult) -> str:
    if result.verdict == "refuted":
        repair = f"see {result.repair}" if result.repair else "no repair is known"
        return "under one reading; " * bool(result.reading) + repair
    if result.verdict == "tested" and result.cases:
        return f"{result.cases:,} cases"
    return textwrap.shorten(result.reason, 44, placeholder=" ...")


def _explain(result: ClaimResult, indent: str) -> None:
    print(f"{indent}{result.id}: {_verdict(result)}")
    indent += "  "
    _say(indent, result.statement)
    if result.reading:
        _say(indent, f"Only under this reading: {result.reading}")
    _say(indent, f"Evidence: {result.reason}.")
    for number, step in enumerate(result.steps, 1):
        _say(indent, f"{number}. {step}")
    if result.trusts:
        _say(indent, f"Trusts {result.trusts}.")
    if not result.parts:
        _print_findings(result, indent)
    if result.proof != "none" and len(indent) == 2:
        _say(indent, f"Printed proof: {result.proof}.")
    if result.rests_on:
        used = ", ".join(f"{id} ({verdict})" for id, verdict in result.rests_on.items())
        _say(indent, f"Rests on {used}.")
    if result.slips:
        _say(indent, result.slips)
    for part in result.parts:
        print()
        _explain(part, indent)
    if result.verdict == "refuted" and len(indent) == 2:
        print("\n" * bool(result.parts), end="")
        repair = result.repair and f"Repair, {result.repair}: {CLAIMS[result.repair].statement}"
        _say(indent, repair or "No repair is known.")


def _print_findings(found: Evidence, indent: str) -> None:
    if found.counterexample:
        _show(indent, "Counterexample:", describe.lines(found.counterexample))
    elif found.slack:
        title = f"Largest ratio of left side to right, {describe.ratio(found.slack)}:"
        _show(indent, title, describe.lines(found.slack))


def _show(indent: str, title: str, lines: Iterable[str]) -> None:
    print(indent + title)
    for line in lines:
        print(f"{indent}  {output.printable(line)}")


def _say(indent: str, text: str) -> None:
    print(textwrap.fill(text, _WIDTH, initial_indent=indent, subsequent_indent=indent))
