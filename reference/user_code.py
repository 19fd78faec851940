"""Finding a user's function by name, and saying where it went wrong."""

import importlib
import os
import sys
import traceback
from functools import reduce
from pathlib import Path
from typing import Any

from .errors import InvalidInput, quoted


def load_function(target: str) -> Any:
    """The function that MODULE:NAME or FILE.py:NAME names. Importing it runs the user's code."""
    place, _, attribute = target.rpartition(":")
    if not place or not attribute:
        raise InvalidInput("write it as MODULE:FUNCTION, such as solver:gain or src/solver.py:gain")
    sys.path.insert(0, os.getcwd())
    if place.endswith(".py"):
        if not Path(place).is_file():
            raise InvalidInput(f"there is no file {quoted(place)}")
        sys.path.insert(0, str(Path(place).resolve().parent))
        place = Path(place).stem
        # The file is meant, even if a module of its name is loaded already.
        sys.modules.pop(place, None)
    importlib.invalidate_caches()
    try:
        module = importlib.import_module(place)
    except ModuleNotFoundError as error:
        if error.name != place.partition(".")[0]:
            raise
        raise InvalidInput(
            f"no module {quoted(error.name)} is installed or lies in {os.getcwd()}; "
            "a path works too, as in src/solver.py:gain"
        ) from None
    try:
        function = reduce(getattr, attribute.split("."), module)
    except AttributeError:
        origin = getattr(module, "__file__", None) or place
        raise InvalidInput(f"{origin} has no {quoted(attribute)}") from None
    if not callable(function):
        raise InvalidInput("it is not a function")
    return function


def described(error: BaseException, caller: str, longest: int = 300) -> str:
    """The error in a line, at the last place outside the solvers and `caller`, which ran it."""
    text = traceback.format_exception_only(error)[-1].strip()[:longest]
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename not in (caller, importlib.__file__)
        and not frame.filename.startswith(("<", os.path.dirname(__file__) + os.sep))
    ]
    if isinstance(error, SyntaxError):
        return f"{text} ({Path(error.filename or '').name}, line {error.lineno})"
    return (
        f"{text} ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else text
    )
