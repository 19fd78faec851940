"""`satmdp audit`."""

from typing import Annotated, cast

import typer

from satmdp.reference import InvalidInput
from satmdp.reference.display.result import Result
from satmdp.reference.formats.arrays import Layout as ArrayLayout
from satmdp.reference.quantities.model_classes import NAMES as CLASSES
from .. import options, output, status

Layout = Annotated[
    str, typer.Option(metavar="sas|ass", help="P[state, action, next] or P[action, state, next].")
]
Assume = Annotated[
    str | None,
    typer.Option(
        metavar="CLASS,CLASS",
        help=f"What the code handles: {', '.join(CLASSES)}. By default communicating for "
        "gains, diameters and gaps, and any for the rest.",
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
MinStates = Annotated[int, typer.Option(metavar="N", help="The fewest states in a case.")]
Examples = Annotated[int, typer.Option(metavar="N", help="How many random cases.")]
Seed = Annotated[int, typer.Option(metavar="N", help="The seed of the random cases.")]
CaseSet = Annotated[
    int | None, typer.Option(metavar="N", help="Pin the version of the cases; else the newest.")
]


_STATUS = {"passed": 0, "failed": status.DISAGREEMENT, "inconclusive": status.INCONCLUSIVE}
_FOR_TRACES = ("trace", "model", "as_json", *options.READING)
_FOR_MODELS = ("policy", "sigma", "discount", "horizon", "target", *options.READING)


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
    assume: Assume = None,
    tolerance: Tolerance = "1e-6",
    min_probability: MinProbability = "1e-6",
    max_diameter: MaxDiameter = "1e6",
    any_rewards: AnyRewards = False,
    min_states: MinStates = 1,
    examples: Examples = 200,
    seed: Seed = 0,
    case_set: CaseSet = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="CPU time for a call.")] = 10,
    allow_slow: Annotated[
        bool, typer.Option("--allow-slow", help="Pass though time runs out on hard cases.")
    ] = False,
    baseline: Annotated[
        str | None, typer.Option(metavar="FILE", help="The known failures: these and no others.")
    ] = None,
    update_baseline: Annotated[
        bool, typer.Option("--update-baseline", help="Write this run's failures to that file.")
    ] = False,
    expected_failures: Annotated[
        list[str] | None,
        typer.Option(metavar="ID,ID", help="Cases that may fail; * matches any text."),
    ] = None,
    trace: Annotated[
        str | None, typer.Option(metavar="FILE", help="Audit the trace of a learner's run.")
    ] = None,
    model: Annotated[
        list[str] | None,
        typer.Option("--model", metavar="MODEL", help="A case of your own, or the trace's model."),
    ] = None,
    policy: options.Policy = None,
    sigma: options.Sigma = None,
    discount: options.Discount = None,
    horizon: options.Horizon = None,
    target: options.Target = None,
    *,
    reading: options.Reading,
    as_json: options.Json = False,
) -> None:
    """Judge another implementation, and show its smallest wrong answer."""
    from satmdp.audit import Program, audit, audit_trace
    from satmdp.audit.case_sets.own import own_case
    from satmdp.reference.quantities.table import QUANTITIES

    of_trace = trace is not None or (model is not None and function is None and program is None)
    _refuse_idle_options(context, of_trace)
    if of_trace:
        if trace is None or model is None or len(model) > 1 or function:
            raise InvalidInput("a trace is audited with --trace FILE --model MODEL, and no code")
        mdp = reading.load(model[0])
        with output.progress() as show:
            show(f"reading {trace}")
            judged = audit_trace(trace, mdp)
        return _finish(judged, 0 if judged.passed else status.DISAGREEMENT, as_json)
    if (function is None) == (program is None):
        raise InvalidInput("say what to audit: either MODULE:FUNCTION or --command")
    if quantity is None:
        raise InvalidInput(f"say what the code computes with --quantity: {', '.join(QUANTITIES)}")
    own = []
    for source in model or ():
        mdp = reading.load(source)
        inputs = {
            "policy": None if policy is None else options.read_policy(mdp, policy),
            "sigma": sigma,
            "discount": discount,
            "horizon": None if horizon is None else options.read_horizon(horizon),
            "target": None if target is None else options.read_target(mdp, target),
        }
        own.append(own_case(quantity, mdp, source, inputs))
    with output.progress() as show:
        report = audit(
            function if function is not None else Program(program or ""),
            quantity,
            layout=cast(ArrayLayout, layout),
            assume=assume,
            tolerance=tolerance,
            min_probability=min_probability,
            max_diameter=max_diameter,
            any_rewards=any_rewards,
            min_states=min_states,
            examples=examples,
            seed=seed,
            case_set=case_set,
            models=own,
            timeout=timeout,
            allow_slow=allow_slow,
            baseline=baseline,
            update_baseline=update_baseline,
            expected_failures=",".join(expected_failures or ()).replace(",", " ").split(),
            progress=show,
        )
    if update_baseline:
        output.note(f"note: wrote the baseline {baseline}")
    _finish(report, 0 if update_baseline else _STATUS[report.verdict], as_json)


def _finish(report: Result, code: int, as_json: bool) -> None:
    if as_json:
        output.print_json(report.to_json())
    else:
        output.show(report._blocks())
    if code:
        raise typer.Exit(code)


def _refuse_idle_options(context: typer.Context, of_trace: bool) -> None:
    """A --tolerance that a trace ignored in silence would mislead."""
    for option in context.command.params:
        source = context.get_parameter_source(option.name or "")
        given = source and source.name == "COMMANDLINE" and option.opts[0].startswith("--")
        if given and of_trace and option.name not in _FOR_TRACES:
            raise InvalidInput(f"{option.opts[0]} does not apply to an audit of a trace")
        if given and not of_trace and option.name in _FOR_MODELS and not context.params["model"]:
            raise InvalidInput(
                f"{option.opts[0]} does not apply to an audit of code without a --model"
            )
