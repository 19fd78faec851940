"""`satmdp audit`."""

from typing import Annotated, Any

import typer

from satmdp.reference import InvalidInput
from satmdp.reference.display.result import Result
from satmdp.reference.quantities.model_classes import NAMES as CLASSES
from .. import options, output, status

Layout = Annotated[
    str, typer.Option(metavar="sas|ass", help="P[state, action, next] or P[action, state, next].")
]
Assume = Annotated[
    str,
    typer.Option(
        metavar="CLASS,CLASS",
        help=f"What the code handles: {', '.join(CLASSES)}.",
    ),
]
Tolerance = Annotated[
    str, typer.Option(metavar="X", help="The error allowed; relative for values above 1.")
]
MinProbability = Annotated[str, typer.Option(metavar="P", help="The rarest transition in a case.")]
MaxDiameter = Annotated[
    str, typer.Option(metavar="D", help="The longest expected wait in a case, under any policy.")
]
AnyRewards = Annotated[bool, typer.Option("--any-rewards", help="Use rewards outside [0, 1] too.")]
Examples = Annotated[int, typer.Option(metavar="N", help="How many random cases.")]
Seed = Annotated[int, typer.Option(metavar="N", help="The seed of the random cases.")]
CaseSet = Annotated[
    int | None, typer.Option(metavar="N", help="Pin the version of the cases; else the newest.")
]


_FOR_TRACES = ("trace", "model", *options.READING)


@options.reads_a_model
def command(
    context: typer.Context,
    function: Annotated[
        str | None,
        typer.Argument(
            metavar="[MODULE:FUNCTION]", help="Such as solver:gain or src/solver.py:gain."
        ),
    ] = None,
    quantity: Annotated[
        str | None,
        typer.Option(metavar="KEY", help="What the code computes, such as optimal_gain."),
    ] = None,
    program: Annotated[
        str | None,
        typer.Option("--command", metavar="LINE", help="Audit a program that talks JSON Lines."),
    ] = None,
    layout: Layout = "sas",
    assume: Assume = "communicating",
    tolerance: Tolerance = "1e-6",
    min_probability: MinProbability = "1e-6",
    max_diameter: MaxDiameter = "1e6",
    any_rewards: AnyRewards = False,
    examples: Examples = 200,
    seed: Seed = 0,
    case_set: CaseSet = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="The time for one call.")] = 10,
    expected_failures: Annotated[
        list[str] | None,
        typer.Option(metavar="ID,ID", help="Cases that may fail; * matches any text."),
    ] = None,
    trace: Annotated[
        str | None, typer.Option(metavar="FILE", help="Audit the trace of a learner's run.")
    ] = None,
    model: Annotated[
        str | None, typer.Option("--model", metavar="MODEL", help="The model that it ran in.")
    ] = None,
    *,
    reading: options.Reading,
    as_json: options.Json = False,
) -> None:
    """Judge another implementation, and show its smallest wrong answer."""
    from satmdp.audit import Program, audit, audit_trace
    from satmdp.reference.quantities.table import QUANTITIES

    of_trace = trace is not None or model is not None
    _refuse_idle_options(context, of_trace)
    if of_trace:
        if trace is None or model is None or function:
            raise InvalidInput("a trace is audited with --trace FILE --model MODEL, and no code")
        mdp = reading.load(model)
        with output.progress() as show:
            show(f"reading {trace}")
            judged = audit_trace(trace, mdp)
        return _finish(judged, judged.passed, as_json)
    if (function is None) == (program is None):
        raise InvalidInput("say what to audit: either MODULE:FUNCTION or --command")
    if quantity is None:
        raise InvalidInput(f"say what the code computes with --quantity: {', '.join(QUANTITIES)}")
    chosen: dict[str, Any] = {"layout": layout} | (
        {} if case_set is None else {"case_set": case_set}
    )
    with output.progress() as show:
        report = audit(
            function if function is not None else Program(program or ""),
            quantity,
            assume=assume,
            tolerance=tolerance,
            min_probability=min_probability,
            max_diameter=max_diameter,
            any_rewards=any_rewards,
            examples=examples,
            seed=seed,
            timeout=timeout,
            expected_failures=",".join(expected_failures or ()).replace(",", " ").split(),
            progress=show,
            **chosen,
        )
    _finish(report, report.passed, as_json)


def _finish(report: Result, passed: bool, as_json: bool) -> None:
    if as_json:
        output.print_json(report.to_json())
    else:
        output.show(report._blocks())
    if not passed:
        raise typer.Exit(status.DISAGREEMENT)


def _refuse_idle_options(context: typer.Context, of_trace: bool) -> None:
    """A --tolerance that a trace ignored in silence would mislead."""
    for option in context.command.params:
        source = context.get_parameter_source(option.name or "")
        given = source and source.name == "COMMANDLINE" and option.opts[0].startswith("--")
        if given and option.name != "as_json" and (option.name in _FOR_TRACES) != of_trace:
            audited = "a trace" if of_trace else "code"
            raise InvalidInput(f"{option.opts[0]} does not apply to an audit of {audited}")
