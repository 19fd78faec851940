"""`satmdp analyze`."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from satmdp.reference import analyze, certify
from satmdp.reference.formats.files import write_text
from .. import options, output

if TYPE_CHECKING:
    from satmdp.bounds import BoundValue


def command(
    model: options.Model,
    sigma: options.Sigma = None,
    horizon: options.Horizon = None,
    only: Annotated[
        str | None, typer.Option(metavar="KEY,KEY", help="Compute only these JSON keys.")
    ] = None,
    budget: options.Seconds = None,
    nodes: options.Nodes = None,
    certificate: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write a certificate for `satmdp verify`.")
    ] = None,
    termination: options.Termination = None,
    rewards: options.Rewards = None,
    rescale: options.Rescale = False,
    binary_floats: options.BinaryFloats = False,
    as_json: options.Json = False,
) -> None:
    """Exact quantities of a model, their witnesses, and the paper's bounds on it."""
    keys = None if only is None else [key.strip() for key in only.split(",")]
    with_bounds = keys is None or "bounds" in keys
    if keys and with_bounds:
        keys = [key for key in keys if key != "bounds"] + _keys_of_bounds(sigma)
    steps = None if horizon is None else options.read_horizon(horizon)
    limit = options.read_budget(budget, nodes)
    mdp = options.load_model(
        model, termination, rewards, rescale, binary_floats, outputs=[certificate]
    )
    with output.progress() as show:
        analysis = analyze(mdp, sigma, only=keys, budget=limit, progress=show)
        if certificate is not None:
            show("certificate")
            write_text(certificate, json.dumps(certify(analysis)) + "\n")
        bounds = None
        if with_bounds:
            show("bounds")
            from satmdp.bounds import on_model

            bounds = on_model(analysis, horizon=steps)
    if as_json:
        output.print_json(analysis.to_json() | ({"bounds": bounds.to_json()} if bounds else {}))
    else:
        output.show(analysis._blocks(), model)
        if bounds:
            lines = type(bounds)(
                {id: bound for id, bound in bounds.items() if _worth_a_line(bound)}
            )
            output.show(["", *lines._blocks()])
    if not analysis.conclusive:
        output.stop_inconclusive()


def _keys_of_bounds(sigma: str | None) -> list[str]:
    from satmdp.bounds import BOUNDS
    from satmdp.bounds.evaluation.of_a_model import MAIN_BOUNDS, keys_needed

    with_sigma = sigma is not None
    return [key for id in MAIN_BOUNDS for key in keys_needed(BOUNDS[id], {}, with_sigma=with_sigma)]


def _worth_a_line(bound: "BoundValue") -> bool:
    """To fit one screen, leave out what has nothing to show; `satmdp bounds` lists it all."""
    return bool(bound.failed or bound.vacuous_below or not bound.missing)
