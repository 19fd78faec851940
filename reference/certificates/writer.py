"""Writes the certificates that `certificates` checks."""

import math
from collections.abc import Iterable
from typing import Any

from ..errors import InvalidInput, quoted
from ..limits import MAX_RESULT_DIGITS
from ..model.mdp import MDP
from ..model.rationals import to_text
from ..quantities.analysis import Analysis
from ..quantities.of_a_model import solve
from ..quantities.of_a_policy import evaluate, hitting_times
from ..results import Extended, Witness
from ..solvers import graph
from ..solvers.times import diameter
from .checker import FORMAT, GAPS

MAX_DIAMETER_STATES = 2000
_NEEDS_GAINS = {
    "optimal_gains",
    "optimal_gain",
    "optimal_policy",
    "sigma_margin",
    "gap",
    "start_state_gap",
}


def certify(analysis: Analysis) -> dict[str, Any]:
    """A certificate, as JSON data, for what the analysis computed.

    It proves ρ* and D, and for the other quantities the side that their witness attains.
    """
    if not isinstance(analysis, Analysis):
        raise InvalidInput(f"expected the result of analyze, got {quoted(analysis)}")
    mdp = analysis.model
    claims: dict[str, Any] = {}
    if _NEEDS_GAINS.intersection(analysis.computed):
        solution = solve(mdp)
        claims["optimal_gains"] = {
            "value": _texts(solution.gain),
            "policy": list(solution.policy),
            "bias": _texts(solution.bias),
        }
    for key, witness in analysis.witnesses.items():
        claim = {"value": to_text(witness.value), "start": witness.start}
        if key == "diameter":
            claims[key] = _diameter(mdp, witness)
        elif key == "worst_case_diameter":
            assert witness.target is not None
            times = hitting_times(mdp, witness.target, policy=witness.policy)
            claims[key] = claim | {
                "target": witness.target,
                "policy": list(witness.policy),
                "times": _texts(times),
            }
        elif key in GAPS:
            evaluation = evaluate(mdp, witness.policy)
            claims[key] = claim | {
                "policy": list(witness.policy),
                "gain": _texts(evaluation.gain),
                "bias": _texts(evaluation.bias),
            }
            if "sigma" in key and analysis.sigma is not None:
                claims[key]["sigma"] = to_text(analysis.sigma)
    if not claims:
        raise InvalidInput("nothing to certify: ask for a gain, a diameter or a gap that exists")
    return {"format": FORMAT, **claims}


def _diameter(mdp: MDP, witness: Witness) -> dict[str, Any]:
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
