"""`satmdp analyze`."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from satmdp.reference import analyze, certify
from satmdp.reference.formats.files import write_text
from satmdp.reference.quantities.analysis import Interrupted
from satmdp.reference.quantities.table import find_quantity
from .. import options, output, status

if TYPE_CHECKING:
    from satmdp.bounds import BoundValue


@options.reads_a_model
def command(
    model: options.Model,
    sigma: options.Sigma = None,
    horizon: options.Horizon = None,
    discount: options.Discount = None,
    policy: options.Policy = None,
    target: options.Target = None,
    minimize: Annotated[
        bool, typer.Option("--minimize", help="Give the least gain, value or probability.")
    ] = False,
    only: Annotated[
        str | None, typer.Option(metavar="KEY,KEY", help="Compute only these JSON keys.")
    ] = None,
    precision: Annotated[
        str | None,
        typer.Option(metavar="X", help="Enclose gains and discounted values this closely: 1e-9."),
    ] = None,
    budget: options.Seconds = None,
    nodes: options.Nodes = None,
    certificate: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write a certificate for `satmdp verify`.")
    ] = None,
    *,
    reading: options.Reading,
    as_json: options.Json = False,
) -> None:
    """Exact quantities of a model, their witnesses, and the paper's bounds on it."""
    keys = None if only is None else [key.strip() for key in only.split(",")]
    further = minimize or any(given is not None for given in (discount, policy, target))
    with_bounds = "bounds" in keys if keys else not precision and (sigma is not None or not further)
    if keys and with_bounds:
        keys = [key for key in keys if key != "bounds"] + _keys_of_bounds(sigma)
    steps = None if horizon is None else options.read_horizon(horizon)
    limit = options.read_budget(budget, nodes)
    mdp = reading.load(model, outputs=[certificate])
    # The bounds take a horizon too, so it goes to the quantities only where one asks for it.
    over_steps = (
        any("horizon" in find_quantity(key).inputs for key in keys) if keys else not with_bounds
    )
    inputs: dict[str, Any] = {
        "discount": discount,
        "horizon": steps if over_steps else None,
        "policy": None if policy is None else options.read_policy(mdp, policy),
        "target": None if target is None else options.read_target(mdp, target),
        "minimize": minimize,
        "precision": precision,
    }
    analysis, bounds, interrupted = None, None, False
    try:
        with output.progress(lambda key: _patience(key, precision)) as show:
            analysis = analyze(mdp, sigma, only=keys, budget=limit, progress=show, **inputs)
            if certificate is not None:
                show("certificate")
                write_text(certificate, json.dumps(certify(analysis)) + "\n")
            if with_bounds:
                show("bounds")
                from satmdp.bounds import on_model

                bounds = on_model(analysis, horizon=steps)
    except KeyboardInterrupt as stop:
        analysis, interrupted = stop.args[0] if isinstance(stop, Interrupted) else analysis, True
        if analysis is None:
            raise
    if as_json:
        more: dict[str, Any] = {"bounds": bounds.to_json()} if bounds else {}
        more |= {"interrupted": True} if interrupted else {}
        output.print_json(analysis.to_json() | more)
    else:
        output.show(analysis._blocks(), model)
        if bounds:
            lines = type(bounds)(
                {id: bound for id, bound in bounds.items() if _worth_a_line(bound)}
            )
            output.show(["", *lines._blocks()])
    if interrupted:
        output.note("note: interrupted, so only what had finished is shown")
        raise typer.Exit(status.INTERRUPTED)
    if not analysis.conclusive:
        output.stop_inconclusive()


def _patience(key: str, precision: str | None) -> str:
    quicker = "" if precision else "; --precision 1e-9 encloses gains and discounted values sooner"
    return f"note: still working on {key}{quicker}. Ctrl-C shows what has finished"


def _keys_of_bounds(sigma: str | None) -> list[str]:
    from satmdp.bounds import BOUNDS
    from satmdp.bounds.evaluation.of_a_model import MAIN_BOUNDS, keys_needed

    with_sigma = sigma is not None
    return [key for id in MAIN_BOUNDS for key in keys_needed(BOUNDS[id], {}, with_sigma=with_sigma)]


def _worth_a_line(bound: "BoundValue") -> bool:
    """To fit one screen, leave out what has nothing to show, or needs a time taken on trust."""
    from satmdp.bounds.formulas.symbols import GOSPRL_TIME

    if bound.bound.expression.has(GOSPRL_TIME):
        return False
    return bool(bound.failed or bound.vacuous_below or not bound.missing)
