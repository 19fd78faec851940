"""Read and solve a folder of models, against exact Storm: `python benchmarks/model_files.py DIR`.

Each .drn file must have rational values and one reward model. Both tools read that file and find
the greatest long-run average reward from every state, each in its own process with one thread.
A time is the least CPU time of up to five runs, without imports. Memory is the process's peak.
The exit status is 1 if an answer differs.
"""

import argparse
import os
import statistics
import sys
from fractions import Fraction
from pathlib import Path

from measuring import apart, best_of

import satmdp


def by_satmdp(path, limit):
    satmdp.optimal_gain(satmdp.load("garnet:states=300"))
    return best_of(lambda: satmdp.compute(satmdp.load(path), "optimal_gains"), limit, runs=5)


def by_storm(path, limit):
    import stormpy

    sys.set_int_max_str_digits(0)
    query, environment = stormpy.parse_property("Rmax=? [LRA]"), stormpy.environments.exact()

    def solve():
        model = stormpy.build_model_from_drn[stormpy.Rational](str(path))
        return stormpy.model_checking(model, query, environment=environment), model.nr_states

    found = best_of(solve, limit, runs=5)
    result, states = found.value
    return found._replace(value=tuple(Fraction(str(result.get_value(s))) for s in range(states)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--limit", type=int, default=40, help="CPU seconds for one run")
    options = parser.parse_args()
    if not (paths := sorted(options.folder.glob("*.drn"), key=os.path.getsize)):
        parser.error("the folder has no .drn file; `satmdp convert` writes one from a program")
    print("| Model | States | satmdp | Exact Storm | Ratio | Memory, ours and Storm's |")
    print("|---|---|---|---|---|---|")
    ratios, differs = [], False
    for path in paths:
        ours, storm = (apart(tool, path, limit=options.limit) for tool in (by_satmdp, by_storm))
        if not (ours and storm):
            print(
                f"| {path.stem} | failed in {'Storm' if ours else 'satmdp'} | | | | |", flush=True
            )
            continue
        ratios.append(storm.seconds / ours.seconds)
        times = [f"{'' if x.value else 'over '}{x.seconds:.3g} s" for x in (ours, storm)]
        cells = [path.stem, f"{len(ours.value or storm.value or ()):,}", *times]
        cells += [f"{ratios[-1]:.2f}×", f"{ours.megabytes or '?'}, {storm.megabytes or '?'} MB"]
        if ours.value and storm.value and ours.value != storm.value:
            differs = True
            cells[0] += ": ANSWER DIFFERS"
        print(f"| {' | '.join(cells)} |", flush=True)
    if ratios:
        print(
            f"\nGeometric mean {statistics.geometric_mean(ratios):.2f}×, worst {min(ratios):.2f}×"
        )
    sys.exit(differs)


if __name__ == "__main__":
    main()
