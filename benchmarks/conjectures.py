"""How often the default search refutes false conjectures, and how near it gets to best constants.

python benchmarks/conjectures.py [SEEDS [TEXT]] runs those whose statement holds the text.
"""

import sys
import time

from satmdp.proofs_checks import conjecture

FALSE = [
    ("bias_span <= 0.99*diameter", "ergodic"),
    ("gap <= 100*(1+diameter)*start_state_gap", "communicating"),
    ("gap*(1+worst_case_diameter)^S >= 1/1000", "communicating"),
    ("S*gap*bias_span <= 4*diameter", "communicating"),
    ("S <= A*diameter + 1", "communicating"),
    ("bias_span <= 0.9999*diameter + 100", "irreducible"),
    ("worst_case_diameter <= 1000*diameter^3", "ergodic"),
    ("kemeny_constant >= 0.55*(S - 1) - 0.25", "irreducible"),
    ("S*gap*bias_span <= 6*diameter", "communicating"),
    ("S <= 2*diameter + A", "communicating"),
    ("span(discounted_values) <= 1.9*bias_span", "weakly-communicating"),
    ("bias_span <= 1.5*mixing_time", "ergodic"),
    ("abs(horizon_values - horizon*optimal_gain) <= 0.95*bias_span", "communicating"),
    ("max_sigma_gap <= 1e6*min_sigma_gap*diameter + 0.99", "communicating"),
]
# The best constant of each is 1.
TIGHT = [("bias_span <= diameter", "ergodic"), ("gap*bias_span <= diameter", "ergodic")]


def main(seeds="5", text=""):
    for statement, assume in [entry for entry in FALSE + TIGHT if text in entry[0]]:
        results, seconds = [], []
        for seed in range(int(seeds)):
            start = time.process_time()
            results.append(conjecture(statement, assume=assume, seed=seed))
            seconds.append(time.process_time() - start)
        refuted = sum(found.verdict == "refuted" for found in results)
        constants = [float(x.best_constant or 0) for x in results if x.verdict == "tested"]
        least = f", best constant at least {min(constants):.9f}" if constants else ""
        print(
            f"{statement} ({assume}): refuted on {refuted} of {seeds} seeds{least}, "
            f"at most {max(seconds):.1f} CPU s",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
