"""Writes the certificates that `certificates` checks."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from ..display.digits import to_text
from ..display.result import to_json
from ..errors import InvalidInput, quoted
from ..limits import MAX_RESULT_DIGITS
from ..quantities.analysis import Analysis
from ..quantities.inputs import inputs_for
from ..quantities.of_a_policy import evaluate, hitting_times
from ..quantities.table import QUANTITIES, value_on
from ..results import Extended
from ..solvers import graph
from ..solvers.chains import Scaled, expectation
from ..solvers.times import diameter
from ..solvers.workbench import Workbench
from .checker import FORMATS

MAX_DIAMETER_STATES = 2000
_GAINS = "optimal_gains"
# The fields of a claim. There are none where the analysis has nothing to prove.
_Claim = dict[str, Any]


def certify(analysis: Analysis) -> dict[str, Any]:
    """A certificate, as JSON data, for what the analysis computed.

    It proves gains, D, discounted values, reach probabilities and hitting times. For D_W and the
    gaps it proves the side that their witness attains.

    >>> certify(analyze(load("split"), only=["diameter"]))["diameter"]
    {'value': 'inf', 'closed_set': [0]}
    """
    if not isinstance(analysis, Analysis):
        raise InvalidInput(f"expected the result of analyze, got {quoted(analysis)}")
    if analysis.precision:
        raise InvalidInput("a certificate holds exact values; leave out the precision")
    rows = [QUANTITIES[key] for key in analysis.computed]
    # The claims of a quantity with a policy or a radius are about another model.
    wanted = {
        key for row in rows if {"policy", "radius"}.isdisjoint(row.inputs) for key in row.claims
    }
    claims = {key: _WRITERS[key](analysis, key) for key in _WRITERS if key in wanted}
    if not any(claims.values()):
        raise InvalidInput(f"nothing to certify: ask for one that exists of {', '.join(_WRITERS)}")
    claims = {key: claim for key, claim in claims.items() if claim}
    first = claims.keys() <= _FIRST_WRITERS.keys() and "minimize" not in claims.get(_GAINS, ())
    return {"format": FORMATS[0] if first else FORMATS[1], **claims}


def _optimal_gains(analysis: Analysis, key: str) -> _Claim:
    bench, inputs = Workbench(analysis.model), _inputs(analysis, key)
    found, sign = (bench.negated.solution, -1) if inputs else (bench.solution, 1)
    gain, bias = (_texts(sign * x for x in vector) for vector in (found.gain, found.bias))
    return {"value": gain, "policy": list(found.policy), "bias": bias, **inputs}


def _values(analysis: Analysis, key: str) -> _Claim:
    return {"value": _texts(_value(analysis, key)), **_inputs(analysis, key)}


def _reach_probabilities(analysis: Analysis, key: str) -> _Claim:
    """A state is ranked once an action that attains its chance, or every action, can descend."""
    mdp, chances, least = analysis.model, _value(analysis, key), "minimize" in analysis.inputs
    waiting = {
        s: {a for a, row in enumerate(rows) if least or expectation(row, chances) == chances[s]}
        for s, rows in enumerate(mdp.transitions)
    }
    before = graph.predecessors(mdp, graph.whole(mdp))
    order = list(analysis.inputs["target"])
    ranks = dict.fromkeys(order, 0)
    for ranked in order:
        for s in {s for s in before[ranked] if s not in ranks}:
            descending = {a for a in waiting[s] if ranked in mdp.transitions[s][a]}
            waiting[s] -= descending
            if descending and not (least and waiting[s]):
                ranks[s] = len(order)
                order.append(s)
    return _values(analysis, key) | {"ranks": [ranks.get(s, 0) for s in waiting]}


def _hitting_times(analysis: Analysis, key: str) -> _Claim:
    """A rank holds states that cannot reach the target without risking a lower rank."""
    mdp, target = analysis.model, set(analysis.inputs["target"])
    box = {state: actions for state, actions in graph.whole(mdp).items() if state not in target}
    before, ranks, rank = graph.predecessors(mdp, box), [0] * mdp.num_states, 0
    while lost := list(box.keys() - graph.reaching(mdp, box, target)):
        rank += 1
        for state in lost:
            ranks[state] = rank
            del box[state]
        # A state that has no safe action left follows at once, which spares a pass for each.
        for gone in lost:
            for state in (s for s in before[gone] if s in box):
                box[state] = [a for a in box[state] if gone not in mdp.transitions[state][a]]
                if not box[state]:
                    rank += 1
                    ranks[state] = rank
                    del box[state]
                    lost.append(state)
    claim = _values(analysis, key) | {"ranks": ranks}
    claim.pop("minimize", None)
    return claim


def _value(analysis: Analysis, key: str) -> Any:
    known = getattr(analysis, key)
    return known or value_on(Workbench(analysis.model), QUANTITIES[key], analysis.inputs)


def _inputs(analysis: Analysis, key: str) -> _Claim:
    return dict(to_json(inputs_for(QUANTITIES[key], analysis.model, analysis.inputs)))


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
        **_inputs(analysis, key),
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
        "times": list(map(_scaled_texts, diameter.proving_times(mdp, witness))),
    }


def _scaled_texts(values: Scaled) -> list[str]:
    """Short numbers are left unreduced, which spares most of the time for S² of them."""
    if max(values.denominator, *values.numerators) >> 64:
        return _texts(values.fractions())
    below = f"/{values.denominator}"
    return [
        f"{x}{below}" if x % values.denominator else str(x // values.denominator)
        for x in values.numerators
    ]


def _texts(values: Iterable[Extended]) -> list[str]:
    texts = [to_text(value) for value in values]
    if max(map(len, texts)) > MAX_RESULT_DIGITS:
        raise InvalidInput(f"a number has more than {MAX_RESULT_DIGITS:,} digits, the limit")
    return texts


_FIRST_WRITERS: dict[str, Callable[[Analysis, str], _Claim]] = {
    _GAINS: _optimal_gains,
    "diameter": _diameter,
    "worst_case_diameter": _worst_case_diameter,
    **dict.fromkeys(("gap", "start_state_gap", "min_sigma_gap", "max_sigma_gap"), _gap),
}
_WRITERS = _FIRST_WRITERS | {
    "discounted_values": _values,
    "reach_probabilities": _reach_probabilities,
    "hitting_times": _hitting_times,
}
