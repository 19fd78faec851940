"""pymdptoolbox at its default settings. Its fork mdptoolbox-hiive has the same classes.

satmdp audit toolbox_adapter:gain --quantity optimal_gain --layout ass
satmdp audit toolbox_adapter:hiive.ValueIteration.V --quantity discounted_values --layout ass
"""

from functools import partial
from importlib import import_module
from types import SimpleNamespace


def _solved(module, name, *arguments):
    solver = getattr(import_module(module), name)(*arguments)
    solver.run()
    return solver


def _package(module):
    def horizon(P, R, steps):
        return _solved(module, "FiniteHorizon", P, R, 1, steps)

    def results(name, *attributes):
        def read(attribute, *arguments):
            return getattr(_solved(module, name, *arguments), attribute)

        return SimpleNamespace(**{key: partial(read, key) for key in attributes})

    discounted = "PolicyIteration PolicyIterationModified ValueIteration ValueIterationGS"
    return SimpleNamespace(
        **{name: results(name, "V", "policy") for name in discounted.split()},
        RelativeValueIteration=results("RelativeValueIteration", "average_reward", "policy"),
        FiniteHorizon=SimpleNamespace(
            V=lambda P, R, steps: horizon(P, R, steps).V[:, 0],
            policy=lambda P, R, steps: horizon(P, R, steps).policy.T,
        ),
    )


original, hiive = _package("mdptoolbox.mdp"), _package("hiive.mdptoolbox.mdp")
gain = original.RelativeValueIteration.average_reward
policy = original.RelativeValueIteration.policy
