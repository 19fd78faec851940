"""How the proofs of Theorems 2 and 6 put their parts together."""

from collections.abc import Iterator
from functools import partial

import sympy
from sympy import log

from satmdp.bounds.arithmetic.least_integer import LeastInteger
from satmdp.bounds.formulas.bound import text
from satmdp.bounds.formulas.orders import derive
from satmdp.bounds.formulas.symbols import MULTIPLE, THETA_STAR
from ..checks.evidence import undecided
from ..checks.prover import Argument, Step, identical, nonnegative
from .claim import Claim
from .support.model_facts import SIDE

_GOSPRL = (
    "cited: the quoted time of GOSPRL holds with probability 1/2, which does not bound its "
    "expectation"
)
ORDERS_TRUST = "the parts, and that Õ drops constants and logarithms"


def derivation(id: str, *expected: str) -> Iterator[Step]:
    """The order of the parts compares with the stated one in one of the expected ways."""
    found = derive(id)
    family = ", ".join(f"{text(pair.lhs)} = {text(pair.rhs)}" for pair in found.family)
    shown = f", as t → ∞ with {family}" if family else ""
    yield (
        f"The parts give Õ({text(found.derived)}). The stated order is {found.comparison}{shown}.",
        found.comparison in expected,
    )


def follows(id: str) -> Claim:
    """The entry for the step that adds up the parts of this Õ."""
    check = Argument(partial(derivation, id, "equal", "weaker"), ORDERS_TRUST)
    return Claim(
        f"step-order-{id}", f"The order in {id} follows from its parts.", check, source="remark"
    )


def splits_at(id: str) -> Argument:
    """A sum is split into the cases ≤ n and ≥ n + 1, which miss nothing if n is an integer."""
    whole = isinstance(SIDE[id], sympy.ceiling | LeastInteger)
    steps = [("The threshold is an integer, so each case falls on one side.", whole)]
    return Argument(lambda: steps)


def _same_as(id: str, lemma: str) -> Iterator[Step]:
    yield (
        f"This is {lemma}, with d = 1 if it has one.",
        identical(SIDE[id], SIDE[lemma].subs(MULTIPLE, 1)),
    )


def _suitable_constant() -> Iterator[Step]:
    c = 234
    scaled = SIDE["epsilon-star"].subs(THETA_STAR, c * THETA_STAR)
    yield (
        f"For c = {c} and θ* ≥ 9, the accuracy at cθ* is at most ε*/9.",
        nonnegative(sympy.expand_log((SIDE["epsilon-star"] / 9) ** 2 - scaled**2), {THETA_STAR: 9})
        and scaled.has(log(2 * c * THETA_STAR)),
    )


CLAIMS = (
    Claim(
        "eq-4",
        "Poor exploitation episodes split into those of frequency at most θ, and the rest.",
        splits_at("theta"),
    ),
    Claim(
        "eq-5",
        "The poor exploitation episodes that (4) leaves have frequency at least θ + 1.",
        splits_at("theta"),
    ),
    Claim(
        "eq-8",
        "On average there are at most 2A/(θ^(S−1) log 2θ) of the episodes in (5).",
        Argument(partial(_same_as, "eq-8", "lemma-8"), "lemma-8"),
        uses=("lemma-8",),
    ),
    Claim(
        "eq-9",
        "The exploitation regret is Õ(Δ^{σ,+}AS²D_W³/(Δ^{σ,−})²).",
        Argument(partial(derivation, "eq-9", "equal", "weaker"), "eq-3.repaired, eq-7 and eq-8"),
        uses=("eq-3", "eq-4", "eq-5", "eq-7", "eq-8"),
    ),
    Claim(
        "eq-10",
        "The initialisation regret is Õ(AS²D³).",
        undecided(_GOSPRL),
        uses=("step-order-eq-10",),
    ),
    follows("eq-10"),
    Claim(
        "eq-11",
        "An exploration episode takes Õ(AS²D^(3/2)) steps on average.",
        undecided(_GOSPRL),
        uses=("step-order-eq-11",),
        slips="Its condition has ≤ σ for < σ.",
    ),
    follows("eq-11"),
    Claim(
        "eq-12",
        "Exploration episodes have frequency at most θ*, or at least θ* + 1.",
        splits_at("theta-star"),
    ),
    Claim(
        "eq-15",
        "On average at most 2A/(θ*^(S−1) log 2θ*) exploration episodes have frequency above θ*.",
        Argument(partial(_same_as, "eq-15", "lemma-11"), "lemma-11"),
        uses=("lemma-11",),
    ),
    Claim(
        "eq-16",
        "The exploration regret is of the order of the first two terms of Theorem 2.",
        undecided("it follows once eq-11 is granted"),
        uses=("eq-11", "eq-12", "eq-14", "eq-15", "step-order-eq-16"),
    ),
    follows("eq-16"),
    follows("theorem-2"),
    Claim(
        "theorem-2.sharp",
        "The parts of Theorem 2 give a smaller second term, with D^(2S−7/2) for D^(S−5/2).",
        Argument(partial(derivation, "theorem-2.sharp", "equal"), ORDERS_TRUST),
        source="satmdp",
        uses=("eq-9", "eq-10", "eq-11", "eq-14", "eq-15"),
    ),
    follows("theorem-6"),
    Claim(
        "theorem-6.reading-scan",
        "The order in Theorem 6 follows from its parts.",
        Argument(partial(derivation, "theorem-6.scanned", "not implied"), shows="refuted"),
        source="remark",
        reading="the D^(1/2) in our scan is meant. We take it for a scanning slip for D^(7/2).",
        repair="step-order-theorem-6",
    ),
    Claim(
        "step-suitable-constant",
        "In the proof of Theorem 6, some constant c makes cθ* samples give accuracy ε*/9.",
        Argument(_suitable_constant, "eq-13"),
        source="remark",
        slips="Its log(cθ*) should be log(2cθ*). By theorem-5.sharp, no such constant is needed.",
    ),
)
