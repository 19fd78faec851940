"""satmdp: the exact oracle for average-reward reinforcement learning in finite MDPs."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from satmdp import audit as audit
    from satmdp import bounds as bounds
    from satmdp import proofs_checks as proofs_checks
    from satmdp.reference import *  # noqa: F403
else:
    # Everything is imported on first use: sympy and Hypothesis are slow to load, and the command
    # must be running before any slow import, to take Ctrl-C cleanly.
    _PACKAGES = ("audit", "bounds", "proofs_checks", "reference")

    def __getattr__(name):
        if name in _PACKAGES:
            return import_module(f"satmdp.{name}")
        reference = import_module("satmdp.reference")
        if name != "__all__" and name not in reference.__all__:
            raise AttributeError(f"module 'satmdp' has no attribute {name!r}")
        globals()[name] = getattr(reference, name)
        return globals()[name]

    def __dir__():
        return sorted({*globals(), *__getattr__("__all__"), *_PACKAGES})
