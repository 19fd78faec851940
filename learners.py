"""The short name of `satmdp.reference.learners`."""

from satmdp.reference.learners import *
from satmdp.reference.learners import __all__ as __all__
