"""Writes the certificates that `certificates` checks."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from ..display.digits import to_text
from ..errors import InvalidInput, quoted
from ..limits import MAX_RESULT_DIGITS
from ..quantities.analysis import Analysis
from ..quantities.of_a_model import solve
from ..quantities.of_a_policy import evaluate, hitting_times
from ..quantities.table import QUANTITIES
from ..results import Extended
from ..solvers import graph
from ..solvers.times import diameter
from .checker import FORMAT

MAX_DIAMETER_STATES = 2000
# The fields of a claim. There are none where the analysis has nothing to prove.
_Claim = dict[str, Any]


def certify(analysis: Analysis) -> dict[str, Any]:
    """A certificate, as JSON data, for what the analysis computed.

    It proves ρ* and D, and for the other quantities the side that their witness attains.

    >>> certify(analyze(load("split"), only=["diameter"]))["diameter"]
    {'value': 'inf', 'closed_set': [0]}
    """
    if not isinstance(analysis, Analysis):
        raise InvalidInput(f"expected the result of analyze, got {quoted(analysis)}")
    rows = [QUANTITIES[key] for key in analysis.computed]
    # The claims of a quantity with a policy or a radius are about another model.
    wanted = {
        key for row in rows if {"policy", "radius"}.isdisjoint(row.inputs) for key in row.claims
    }
    claims = {key: _WRITERS[key](analysis, key) for key in _WRITERS if key in wanted}
    if not any(claims.values()):
        raise InvalidInput("nothing to certify: ask for a gain, a diameter or a gap that exists")
    return {"format": FORMAT, **{key: claim for key, claim in claims.items() if claim}}


def _optimal_gains(analysis: Analysis, key: str) -> _Claim:
    found = solve(analysis.model)
    return {"value": _texts(found.gain), "policy": list(found.policy), "bias": _texts(found.bias)}


def _worst_case_diameter(analysis: Analysis, key: str) -> _Claim:
    witness = analysis.witnesses[key]
    assert witness.target is not None
    times = hitting_times(analysis.model, witness.target, policy=witness.policy)
    return witness.to_json() | {"times": _texts(times)}


def _gap(analysis: Analysis, key: str) -> _Claim:
    if (witness := analysis.witnesses.get(key)) is None:
        return {}
    evaluation = evaluate(analysis.model, witness.policy)
    return {
        "value": to_text(witness.value),
        "start": witness.start,
        "policy": list(witness.policy),
        "gain": _texts(evaluation.gain),
        "bias": _texts(evaluation.bias),
        **{name: to_text(analysis.inputs[name]) for name in QUANTITIES[key].inputs},
    }


def _diameter(analysis: Analysis, key: str) -> _Claim:
    mdp, witness = analysis.model, analysis.witnesses.get(key)
    if witness is None:
        return {}
    if witness.value == math.inf:
        closed = graph.reachable(mdp, graph.whole(mdp), [witness.start])
        return {"value": "inf", "closed_set": sorted(closed)}
    if mdp.num_states > MAX_DIAMETER_STATES:
        raise InvalidInput(
            f"a certificate for D holds S² numbers, so it is limited to {MAX_DIAMETER_STATES:,} "
            "states; certify the other quantities with --only"
        )
    return {
        "value": to_text(witness.value),
        "start": witness.start,
        "target": witness.target,
        "times": [_texts(times) for times in diameter.proving_times(mdp, witness)],
    }


def _texts(values: Iterable[Extended]) -> list[str]:
    texts = [to_text(value) for value in values]
    if max(map(len, texts)) > MAX_RESULT_DIGITS:
        raise InvalidInput(f"a number has more than {MAX_RESULT_DIGITS:,} digits, the limit")
    return texts


_WRITERS: dict[str, Callable[[Analysis, str], _Claim]] = {
    "optimal_gains": _optimal_gains,
    "diameter": _diameter,
    "worst_case_diameter": _worst_case_diameter,
    **dict.fromkeys(("gap", "start_state_gap", "min_sigma_gap", "max_sigma_gap"), _gap),
}
