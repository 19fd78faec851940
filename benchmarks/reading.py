"""CPU time and peak memory of `satmdp.load`, each file in a process of its own.

    python benchmarks/reading.py FOLDER

The files are written into the folder unless they are there, so two versions can read the same.
"""

import json
import multiprocessing
import resource
import sys
import time
from pathlib import Path

import satmdp


def dense_json(mdp, path):
    """As a NumPy user writes it, with `tolist`."""
    transitions, rewards = satmdp.to_arrays(mdp)
    path.write_text(json.dumps({"transitions": transitions.tolist(), "rewards": rewards.tolist()}))


FILES = {
    "garnet.csv": ("garnet:states=100000,actions=2,successors=3", satmdp.save),
    "riverswim.csv": ("riverswim:states=100000", satmdp.save),
    "dense.json": ("garnet:states=2000,actions=2", dense_json),
}


def write(path):
    model, save = FILES[path.name]
    save(satmdp.load(model), path)


def read(path):
    start = time.process_time()
    satmdp.load(path)
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


def alone(function, path):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, [path])


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    print("| File | Model | MiB | CPU seconds | Peak MiB |\n|---|---|---|---|---|")
    for name, (model, _) in FILES.items():
        path = folder / name
        if not path.exists():
            alone(write, path)
        seconds, peak = alone(read, path)
        size = path.stat().st_size / 2**20
        print(f"| {name} | `{model}` | {size:.0f} | {seconds:.2f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
