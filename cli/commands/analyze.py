"""`satmdp analyze`."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from satmdp.reference import MDP, Analysis, Enclosure, analyze, certify
from satmdp.reference.formats.files import write_text
from satmdp.reference.model.rationals import brief
from satmdp.reference.quantities.analysis import SIGMA_KEYS
from satmdp.reference.results import Policy

from .. import options, output

if TYPE_CHECKING:
    from satmdp.bounds import BoundValue

_ROWS = {
    "optimal_gain": ("optimal gain", "ρ*"),
    "diameter": ("diameter", "D"),
    "worst_case_diameter": ("worst-case diameter", "D_W"),
    "gap": ("gap", "Δ_g"),
    "start_state_gap": ("start-state gap", "g"),
    "sigma_margin": ("margin over σ", "ρ* − σ"),
    "min_sigma_gap": ("least σ-gap", "Δ^{σ,−}"),
    "max_sigma_gap": ("greatest σ-gap", "Δ^{σ,+}"),
}
_SHOWN_RUNS = 16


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
        bounds = {}
        if with_bounds:
            show("bounds")
            from satmdp.bounds import on_model

            bounds = on_model(analysis, horizon=steps)
    if as_json:
        documents = {"bounds": {id: bound.to_json() for id, bound in bounds.items()}}
        output.print_json(analysis.to_json() | (documents if bounds else {}))
    else:
        _print(model, analysis)
        if bounds:
            from ..bound_report import print_summary

            print()
            print_summary({id: bound for id, bound in bounds.items() if _worth_a_line(bound)})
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


def _print(name: str, analysis: Analysis) -> None:
    kind = "communicating" if analysis.communicating else "not communicating"
    level = "" if analysis.sigma is None else f", σ = {brief(analysis.sigma)}"
    print(
        f"{output.printable(name)}: S = {analysis.states}, A = {analysis.actions}, {kind}{level}\n"
    )
    if rows := list(_rows(analysis)):
        output.print_table(["quantity", "symbol", "decimal", "exact", "attained"], rows)
    gains = analysis.optimal_gains
    if gains and analysis.optimal_gain is None:
        print(f"optimal gains: {_runs([brief(gain) for gain in gains])}")
    if analysis.optimal_policy:
        print(f"optimal policy: {_policy(analysis.model, analysis.optimal_policy)}")


def _rows(analysis: Analysis) -> Iterator[list[str]]:
    for key, names in _ROWS.items():
        if key not in analysis.computed or (key in SIGMA_KEYS and analysis.sigma is None):
            continue
        value = getattr(analysis, key)
        if value is None:
            yield [*names, "undefined", "", _why_undefined(analysis, key)]
        elif isinstance(value, Enclosure):
            yield [*names, output.decimal(value), "enclosure", _attained(analysis, key)]
        else:
            yield [
                *names,
                output.decimal(value),
                output.short_fraction(value),
                _attained(analysis, key),
            ]


def _why_undefined(analysis: Analysis, key: str) -> str:
    if key in ("optimal_gain", "sigma_margin"):
        return "ρ* depends on the start"
    return "no policy falls short" if analysis.communicating else "D is infinite"


def _attained(analysis: Analysis, key: str) -> str:
    witness = analysis.witnesses.get(key)
    if witness is None or key == "optimal_gain":
        return ""
    names = analysis.model.state_names or range(analysis.states)
    if witness.target is not None:
        return f"from {names[witness.start]} to {names[witness.target]}"
    runs = len(list(groupby(witness.policy)))
    return f"by {_policy(analysis.model, witness.policy)}" if runs <= 3 else "see --json"


def _policy(mdp: MDP, policy: Policy) -> str:
    names = mdp.action_names
    return _runs([names[s][a] if names else str(a) for s, a in enumerate(policy)])


def _runs(entries: list[str]) -> str:
    """The entries in state order, with repeats counted and a long list cut short."""
    runs = [(entry, len(list(group))) for entry, group in groupby(entries)]
    shown = [entry if count == 1 else f"{entry} ×{count}" for entry, count in runs[:_SHOWN_RUNS]]
    return output.printable(", ".join(shown)) + (
        ", ... (see --json)" if len(runs) > len(shown) else ""
    )
