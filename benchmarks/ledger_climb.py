"""Climb on each tested entry about models, and cut the constant of each tight one by 2%.

python benchmarks/ledger_climb.py climb [STEPS]: 100 times the default steps, unless given.
python benchmarks/ledger_climb.py cut [SEEDS]: at the default depth, without the stored cases.
"""

import sys
import time
from dataclasses import replace
from fractions import Fraction

from satmdp.proofs_checks.checks.evidence import Depth, short_ratio
from satmdp.proofs_checks.checks.sampling import Search
from satmdp.proofs_checks.claims import CLAIMS
from satmdp.proofs_checks.ledger.verdicts import DEFAULT_EXAMPLES, recorded

SEARCHES = {
    id: claim.check
    for id, claim in CLAIMS.items()
    if isinstance(claim.check, Search) and recorded()[id]["verdict"] == "tested"
}
CUT = Fraction(98, 100)


def climb(steps=100_000):
    # The paper's own statements come first.
    for id, search in sorted(SEARCHES.items(), key=lambda x: CLAIMS[x[0]].source == "satmdp"):
        if any("model" in case for case in search.stored()):
            start = time.process_time()
            found = search(Depth(0, DEFAULT_EXAMPLES, steps))
            seconds = time.process_time() - start
            print(f"{id}: {found.reason}, ratio {short_ratio(found.slack)}, {seconds:.0f} CPU s")
            print(found.counterexample or "", end="", flush=True)


def cut(seeds=3):
    for id, search in SEARCHES.items():
        if Fraction(recorded()[id]["ratio"] or 0) > CUT:
            unaided = replace(search, stored=tuple, scale=CUT)
            verdicts = [unaided(Depth(seed, DEFAULT_EXAMPLES)).verdict for seed in range(seeds)]
            print(f"{id}: refuted on {verdicts.count('refuted')} of {seeds} seeds", flush=True)


if __name__ == "__main__":
    {"climb": climb, "cut": cut}[sys.argv[1]](*map(int, sys.argv[2:]))
