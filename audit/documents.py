"""A case as JSON data."""

from typing import Any

import numpy as np

from satmdp.reference.formats.arrays import Layout
from satmdp.reference.formats.json_model import to_document

from .judging.answers import as_json
from .questions.bound_case import AnyCase, BoundCase
from .questions.case import floats, inputs


def exact_inputs(case: AnyCase) -> dict[str, Any]:
    """The model in satmdp's file format, and the other inputs, with rationals as strings."""
    if isinstance(case, BoundCase):
        return {"model": None, "values": {name: as_json(x) for name, x in case.values.items()}}
    others = {name: as_json(value) for name, value in inputs(case).items()}
    return {"model": to_document(case.model), **others}


def float_inputs(case: AnyCase, layout: Layout) -> dict[str, Any]:
    """What a function would be called with, as plain numbers."""
    if isinstance(case, BoundCase):
        return {"values": case.keywords()}
    return {name: np.asarray(value).tolist() for name, value in floats(case, layout).items()}


def request(case: AnyCase, layout: Layout) -> dict[str, Any]:
    """What a program is sent."""
    return {"quantity": case.quantity, **float_inputs(case, layout), "exact": exact_inputs(case)}
