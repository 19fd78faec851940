"""The user's own models, and answers of each shape."""

import math

import audit_sound_classical as right
import numpy as np
import pytest

from satmdp import MDP, InvalidInput, load, save
from satmdp.audit import Case, assert_value, audit, cases

FEW = {"examples": 0, "min_states": 13}


def test_own_models_run_beside_the_built_in_cases(tmp_path, satmdp_cli):
    save(load("riverswim:states=30"), tmp_path / "my river.json")
    (tmp_path / "mine.py").write_text(
        "from audit_sound_classical import values_by_policy_iteration as values\n"
        "f = lambda P, R, discount: values(P, R, discount) + (len(P) == 30 and discount == 0.9)"
    )
    words = ["audit", f"{tmp_path}/mine.py:f", "--quantity=discounted_values", "--examples=0"]
    words += ["--json", "--model", tmp_path / "my river.json", "--model=trap"]
    usual, chosen = satmdp_cli(*words), satmdp_cli(*words, "--discount=0.9")
    assert (usual.status, usual.json["cases"]) == (
        0,
        len(cases("discounted_values", examples=0)) + 2,
    )
    assert (chosen.status, chosen.json["failed"]) == (1, ["own-my_river.json"])
    assert "takes no target" in satmdp_cli(*words, "--target=1").err


def test_names():
    river, case = load("riverswim"), Case("diameter", load("cycle"), id="ring")
    for models, ids in (
        ([river, "leak:p=1/2", case], ["own-1", "own-leak:p=1/2", "ring"]),
        ({"river": river}, ["own-river"]),
        (river, ["own-1"]),
    ):
        assert [case.id for case in cases("diameter", models=models, **FEW)] == ids


@pytest.mark.parametrize(
    ("quantity", "models", "text"),
    [
        ("optimal_gain", ["split"], "own-split: optimal_gain is undefined"),
        ("diameter", ["cycle", "cycle"], "two cases have the id"),
        ("diameter", [3], "not 3"),
        ("diameter", [Case("gap", load("trap"))], "is about gap"),
        ("diameter", MDP([[{1: 1}], [{0: 1}] * 2], [[0], [0, 1]]), "own-1: arrays need the same"),
        ("lemma-2", ["cycle"], "no quantity 'lemma-2'"),
    ],
)
def test_bad_models(quantity, models, text):
    with pytest.raises(InvalidInput, match=text):
        cases(quantity, models=models, **FEW)


def test_a_randomised_policy_is_a_table_and_shrinks():
    def values(P, R, policy, discount):
        shares = policy if policy.ndim > 1 else np.eye(R.shape[1])[policy]
        M, r = np.einsum("sa,sat->st", shares, P), (shares * R).sum(1)
        return np.linalg.solve(np.eye(len(P)) - discount * M, r)

    key, policy = "policy_discounted_values", [[0.25, 0.75], 1, 0]
    case = Case(key, load("garnet", states=3, actions=2), policy=policy, discount=0.5)
    case.check(values)
    report = audit(lambda *given: values(*given) + 1, key, models=case, examples=0, min_states=3)
    assert "own-1" in report.failed
    alone = audit(lambda *given: values(*given) + 1, key, models=case, **FEW)
    assert alone.failures[0].model.num_states == 3


def test_the_initial_distribution_goes_to_code_that_names_it():
    leak = load("leak:p=1/4")
    model = MDP(leak.transitions, leak.rewards, initial=["1/4", "3/4"])
    Case("policy_occupancy", model, discount=0.5).check(right.occupancy_by_doubling)


FORK, TRAP = load("fork"), load("trap:p=1/2,c=5/8")
RINGS = MDP([[{s: 1}] for s in (1, 0, 2)], [[0]] * 3)


@pytest.mark.parametrize(
    ("model", "quantity", "inputs", "good", "bad"),
    [
        (RINGS, "recurrent_classes", {}, [[{2}, (1, 0)]], [[[0, 1]], [[0, 1, 1], [2]], [0, 1, 2]]),
        (RINGS, "periods", {}, [[1, 2], [2.0, 1]], [2, [2, 2], [2, 1, 1]]),
        (
            *(RINGS, "stationary_distributions", {}),
            [[[0, 0, 1], [0.5, 0.5, 0]]],
            [[[0.5, 0.5, 0]] * 2, [0.5, 0.5, 0], [[0.25, 0.25, 0.5], [0, 0, 1]], [[1], [1]]],
        ),
        (
            *(FORK, "total_rewards", {"target": 1}),
            [[None, 0, math.nan], [-math.inf, 0, None]],
            [[0, 0, None], [None] * 3, [math.inf, 0, None], [None, math.nan, None]],
        ),
        (FORK, "hitting_times", {"target": 1}, [["inf", 0, math.inf]], [[None, 0, None]]),
        (
            *(TRAP, "horizon_policy", {"horizon": 2}),
            [[[0, 0], [0, 0]], [[[1, 0]] * 2] * 2],
            [[[0, 0]], [0, 0], [[0, 0], [1, 0]], [[1, 0], [0, 0]]],
        ),
        (
            *(TRAP, "horizon_q_values", {"horizon": 1}),
            [[[0.625, 0], [1, 0]]],
            [[[0.625, 1], [0, 0]], [0.625, 1], [[0.625], [1]]],
        ),
    ],
)
def test_answers_of_each_shape(model, quantity, inputs, good, bad):
    for answer in good:
        assert_value(model, quantity, answer, **inputs)
    for answer in bad:
        with pytest.raises(AssertionError):
            assert_value(model, quantity, answer, **inputs)
