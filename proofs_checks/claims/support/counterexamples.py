"""The model files of counterexamples."""

from functools import cache
from pathlib import Path

from satmdp.reference import MDP, load

FOLDER = Path(__file__).parents[2] / "counterexamples"


@cache
def stored(name: str) -> MDP:
    return load(FOLDER / f"{name}.json")


def file_of(mdp: MDP) -> Path | None:
    """The file that holds this model, if one does."""
    return next((path for path in sorted(FOLDER.glob("*.json")) if stored(path.stem) == mdp), None)
