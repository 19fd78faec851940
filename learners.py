"""The short name of `satmdp.reference.learners`."""

from satmdp.reference.learners import *  # noqa: F403
from satmdp.reference.learners import __all__ as __all__
