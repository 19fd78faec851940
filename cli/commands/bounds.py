"""`satmdp bounds`."""

from collections.abc import Collection
from typing import Annotated

import typer

from satmdp.reference import InvalidInput, analyze
from satmdp.reference.display.blocks import Table
from satmdp.reference.errors import quoted
from .. import options, output


@options.reads_a_model
def command(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID]", help="Such as theorem-2, lemma-7, eq-22 or theta-star."),
    ] = None,
    model: Annotated[
        str | None, typer.Option("--model", metavar="MODEL", help=options.MODEL_HELP)
    ] = None,
    sigma: options.Sigma = None,
    horizon: options.Horizon = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE ...", help="Values of symbols: S=6 diameter=15."),
    ] = None,
    latex: Annotated[bool, typer.Option("--latex", help="Print the formula in LaTeX.")] = False,
    budget: options.Seconds = None,
    nodes: options.Nodes = None,
    *,
    reading: options.Reading,
    as_json: options.Json = False,
) -> None:
    """List the paper's bounds, show one, or evaluate it on a model or at given values."""
    from satmdp.bounds import BOUNDS, derive
    from satmdp.bounds.evaluation import at_values, of_a_model
    from satmdp.bounds.evaluation.bound_value import BoundValues
    from satmdp.bounds.formulas import catalogue
    from satmdp.bounds.formulas.orders import PARTS

    pairs = [*(settings or []), *(word for word in words or [] if "=" in word)]
    pairs += [f"horizon={options.read_horizon(horizon)}"] if horizon is not None else []
    pairs += [f"sigma={sigma}"] if sigma is not None and model is None else []
    given = at_values.read_settings(_read_pairs(pairs))
    asked = [catalogue.find(word).id for word in words or [] if "=" not in word]
    if len(asked) > 1:
        raise InvalidInput("give one ID, or none for all bounds")
    ids = asked or list(of_a_model.MAIN_BOUNDS if model or given else BOUNDS)
    if latex and not as_json:
        _print_latex(ids, given)
        return

    conclusive = True
    if model is None:
        results = BoundValues({id: at_values.assess(BOUNDS[id], given) for id in ids})
    else:
        limit = options.read_budget(budget, nodes)
        mdp = reading.load(model)
        with_sigma = sigma is not None
        keys = [
            k
            for id in ids
            for k in of_a_model.keys_needed(BOUNDS[id], given, with_sigma=with_sigma)
        ]
        with output.progress() as show:
            analysis = analyze(mdp, sigma, only=keys, budget=limit, progress=show)
            show("bounds")
            results, conclusive = of_a_model.on_model(analysis, ids, **given), analysis.conclusive

    if as_json:
        documents = [
            result.to_json() | {"derivation": derive(id).to_json() if id in PARTS else None}
            for id, result in results.items()
        ]
        listing = {"format": "satmdp-bounds/1", "bounds": documents}
        output.print_json(documents[0] if asked else listing)
    elif asked:
        output.show(results[asked[0]]._blocks())
    elif model or given:
        output.show(results._blocks())
    else:
        rows = [
            [id, r.bound.kind, "yes" if r.depends_on_horizon else "", r.bound.place, r.bound.title]
            for id, r in results.items()
        ]
        output.show(
            [Table(["id", "kind", "depends on T", "place", "what it bounds or defines"], rows)]
        )
    if not conclusive:
        output.stop_inconclusive()


def _read_pairs(pairs: list[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for pair in pairs:
        name, equals, value = (part.strip() for part in pair.partition("="))
        if not equals:
            raise InvalidInput(f"--set takes NAME=VALUE, not {quoted(pair)}")
        if name in values:
            raise InvalidInput(f"{quoted(name)} is set twice")
        values[name] = value
    return values


def _print_latex(ids: list[str], given: Collection[str]) -> None:
    """Each bound as a display, after a comment with its id; for one bound, its constants too."""
    from satmdp.bounds import BOUNDS
    from satmdp.bounds.formulas.bound import latex
    from satmdp.bounds.formulas.constants import DEFINITIONS
    from satmdp.bounds.formulas.unfolding import symbols_of

    for id in ids:
        print(f"% {id}\n\\[ {BOUNDS[id].latex} \\]")
    for symbol in symbols_of(BOUNDS[ids[0]].expression, given) if len(ids) == 1 else ():
        if symbol in DEFINITIONS:
            print(f"\\[ {latex(symbol)} = {DEFINITIONS[symbol].latex} \\]")
