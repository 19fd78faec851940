"""The checks can fail: on the paper's errors unaided, and on constants that are too small."""

from dataclasses import replace
from fractions import Fraction

import pytest
import sympy
from sympy import exp, log

from satmdp import MDP
from satmdp.bounds.formulas.symbols import SAMPLES, THETA, C, D, S
from satmdp.proofs_checks.checks import prover
from satmdp.proofs_checks.checks.evidence import Comparison, Depth, Finding
from satmdp.proofs_checks.checks.sampling import Search
from satmdp.proofs_checks.claims import CLAIMS
from satmdp.proofs_checks.claims.support import model_facts
from satmdp.proofs_checks.ledger import verdicts

MEASURED = {
    id: Fraction(entry["ratio"])
    for id, entry in verdicts.recorded().items()
    if entry["verdict"] == "tested" and entry["ratio"] and isinstance(CLAIMS[id].check, Search)
}


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("id", ["lemma-2.first", "lemma-2.second", "footnote-1"])
def test_random_search_alone_finds_the_failure(id, seed):
    found = replace(CLAIMS[id].check, stored=tuple)(Depth(seed, 6000))
    assert found.verdict == "refuted"
    assert found.counterexample.comparison.holds is False


@pytest.mark.parametrize("id", MEASURED)
def test_a_constant_that_is_too_small_is_refuted(id):
    # The stored cases must do, since the random ones change with the version of Hypothesis.
    found = replace(CLAIMS[id].check, cases=None, scale=MEASURED[id] / 2)(Depth(0, 1))
    assert found.verdict == "refuted"
    assert found.counterexample.comparison.holds is False


@pytest.mark.parametrize(
    "id", ["lemma-2.sharp", "lemma-3.sharp", "theorem-5.sharp", "remark-cover-time.sharp"]
)
def test_a_sharp_constant_has_no_room(id):
    sharper = replace(CLAIMS[id].check, cases=None, scale=Fraction(99, 100))
    assert sharper(Depth(0, 1)).verdict == "refuted"


@pytest.mark.parametrize(
    ("id", "side", "factor"),
    [
        ("lemma-5", "lemma-5", "1/2"),
        ("eq-6", "epsilon", "2"),
        ("eq-6", "theta", "1/2"),
        ("eq-24", "epsilon-star", "2"),
        ("lemma-6", "lemma-6", "1/100"),
        ("lemma-7", "lemma-7", "1/100"),
        ("lemma-7.repaired", "lemma-7", "9/10"),
        ("lemma-8", "lemma-8", "9/10"),
        ("lemma-9", "lemma-9", "1/2"),
        ("lemma-9.integral", "lemma-9", "1/100000"),
        ("lemma-10.integral", "lemma-10", "9/10"),
        ("lemma-11", "lemma-11", "1/3"),
        ("eq-15", "eq-15", "9/10"),
        ("eq-19", "eq-19", "1/2"),
        ("eq-19.sum", "eq-19", "99/100"),
        ("eq-21.sum", "eq-21", "1/10"),
        ("eq-22.repaired", "eq-22.repaired", "9/10"),
        ("theorem-5.ratio.sharp", "theorem-5.sharp", "101/100"),
    ],
)
def test_an_argument_breaks_with_its_constant(monkeypatch, id, side, factor):
    argument = CLAIMS[id].check
    assert argument(Depth(0, 1)).verdict == "proved"
    monkeypatch.setitem(model_facts.SIDE, side, model_facts.SIDE[side] * sympy.Rational(factor))
    assert argument(Depth(0, 1)).verdict == "open"


@pytest.mark.parametrize(
    ("expression", "least"),
    [
        (S - 2, {}),
        (S - 3, {S: 2}),
        (log(C), {}),
        (log(S) - sympy.Rational(7, 10), {S: 2}),
        (1 / D, {}),
        (1 / (S - 2), {}),
        (1 / (1 - S), {S: 2}),
        (S - log(S) ** 3, {}),
        (sympy.Symbol("any_sign"), {}),
        (sympy.nan, {}),
        (D, {D: sympy.Symbol("any_sign")}),
        (sympy.sqrt(S) - 2, {}),
    ],
)
def test_the_prover_does_not_prove_what_is_false(expression, least):
    assert not prover.nonnegative(expression, least)


@pytest.mark.parametrize("small", [log(C), -C, C - 2])
def test_the_prover_does_not_divide_by_what_may_be_negative(small):
    assert not prover.product_at_most(small, sympy.Mul(2, small, evaluate=False))


def test_the_prover_proves_what_it_should():
    assert prover.nonnegative(log(S) - sympy.Rational(69, 100), {S: 2})
    assert prover.product_at_most(2**S, THETA**S, {THETA: 2})
    assert not prover.product_at_most(2**S, THETA**S)
    term = exp(-3 * C * SAMPLES)
    assert prover.exponential_tail(term, SAMPLES, THETA) == exp(-3 * C * THETA) / (3 * C)
    for other in (1 / term, 1 / SAMPLES, exp(-SAMPLES * log(C))):
        assert prover.exponential_tail(other, SAMPLES, THETA) is sympy.nan


def test_nothing_is_concluded_from_nothing():
    depth = Depth(0, 5)
    true = Finding({"model": MDP([[[1]]], [[0]])}, Comparison("", 0, "<=", 1))
    checks = [
        prover.Argument(list),
        prover.Argument(lambda: [("undecided", None)]),
        prover.Argument(lambda: [("", True)], shows="refuted", example=lambda: true),
        Search(lambda model: [], model_facts.of_models()),
    ]
    assert [check(depth).verdict for check in checks] == ["open"] * 4
