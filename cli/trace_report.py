"""Prints the audit of a trace."""

import typer

from satmdp.audit import TraceReport, audit_trace
from satmdp.reference import MDP
from satmdp.reference.model.rationals import brief

from . import output, status

_OPEN_POINTS = {"visited": "a state is visited when it is", "ucrl2_counts": "UCRL2's samples are"}


def show_audit(path: str, mdp: MDP, as_json: bool) -> None:
    """Print the report, and exit with status 1 if a rule was broken."""
    with output.progress() as show:
        show(f"reading {path}")
        report = audit_trace(path, mdp)
    if as_json:
        output.print_json(report.to_json())
    else:
        _print(report)
    if not report.passed:
        raise typer.Exit(status.DISAGREEMENT)


def _print(report: TraceReport) -> None:
    level = "" if report.sigma is None else f", σ = {brief(report.sigma)}"
    run = f"{report.learner}{level}, {report.steps:,} steps"
    if breach := report.breach:
        print(f"FAILED: {run}")
        print(f"step {breach.step:,} (line {breach.line}, episode {breach.episode}): {breach.rule}")
        print(breach.message)
    else:
        print(f"passed: {run}")
    for point, readings in report.readings.items():
        print(f"reading: {_OPEN_POINTS[point]} {', or '.join(readings)}")
    rows = [
        [phase, f"{steps:,}", output.decimal(report.phases[phase]) if report.phases else ""]
        for phase, steps in report.phase_steps.items()
    ]
    total = "" if report.sigma_regret is None else output.decimal(report.sigma_regret)
    print()
    output.print_table(["phase", "steps", "σ-regret"], [*rows, ["all", f"{report.steps:,}", total]])
    print(f"\nregret against ρ*: {output.decimal(report.regret)}")
