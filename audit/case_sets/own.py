"""The user's own models, as cases. No option selects among them."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from satmdp.reference import MDP, InvalidInput, load
from satmdp.reference.errors import located, quoted
from satmdp.reference.formats.files import FilePath
from ..questions.case import Case
from .inputs import usual_inputs

OwnModel = MDP | Case | FilePath
OwnModels = OwnModel | Iterable[OwnModel] | Mapping[str, OwnModel]


def own_cases(quantity: str, models: OwnModels) -> list[Case]:
    """Each is named by its key, its id or its source, or else by its place in the list."""
    if isinstance(models, Mapping):
        return [_named(quantity, model, str(name)) for name, model in models.items()]
    several = isinstance(models, Iterable) and not isinstance(models, str)
    listed: Any = models if several else [models]
    found = []
    for place, model in enumerate(listed, 1):
        name = os.fspath(model) if isinstance(model, str | os.PathLike) else str(place)
        has_id = isinstance(model, Case) and model.id != "own"
        found.append(_checked(quantity, model) if has_id else _named(quantity, model, name))
    return found


def own_case(quantity: str, model: MDP, name: str, inputs: Mapping[str, Any]) -> Case:
    """An input that is missing or None takes its usual value."""
    given = {key: value for key, value in inputs.items() if value is not None}
    usual = usual_inputs(quantity, model)
    with located(name):
        return Case(quantity, model, id=_id(name), **usual | given)


def _named(quantity: str, model: OwnModel, name: str) -> Case:
    if isinstance(model, str | os.PathLike):
        model = load(model)
    if isinstance(model, MDP):
        return _checked(quantity, own_case(quantity, model, name, {}))
    if isinstance(model, Case):
        return _checked(quantity, replace(model, id=_id(name)))
    raise InvalidInput(f"models are MDPs, Cases or what `load` takes, not {quoted(model)}")


def _checked(quantity: str, case: Case) -> Case:
    with located(case.id):
        if case.quantity != quantity:
            raise InvalidInput(f"the case is about {case.quantity}, not {quantity}")
        case.call("sas")  # it raises if no array can hold the model
        if case.expected is None:
            raise InvalidInput(f"{quantity} is undefined on this model")
    return case


def _id(name: str) -> str:
    """The same from any folder, and with nothing that a list or a pattern of ids would misread."""
    return "own-" + re.sub(r"[\s,*?\[\]]", "_", name if ":" in name[2:] else os.path.basename(name))
