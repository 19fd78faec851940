import math

import numpy as np
import pytest
from scipy import sparse

import satmdp
from satmdp import MDP, InvalidInput, from_arrays

RIVER = satmdp.load("riverswim")
PLAIN = MDP(RIVER.transitions, RIVER.rewards)
P = np.array([[[row.get(s, 0) for s in range(6)] for row in rows] for rows in RIVER.transitions])
P, R = P.astype(float), np.array(RIVER.rewards, dtype=float)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_both_layouts(dtype):
    sas, rewards = P.astype(dtype), R.astype(dtype)
    ass = sas.transpose(1, 0, 2)
    for given, layout in [
        (sas, "sas"),
        (sas.tolist(), "sas"),
        (ass, "ass"),
        (list(ass), "ass"),
        ([sparse.csr_matrix(matrix) for matrix in ass], "ass"),
        ([sparse.coo_array(matrix) for matrix in ass], "ass"),
    ]:
        assert from_arrays(given, rewards, layout=layout) == PLAIN
        assert from_arrays(given, rewards) == PLAIN


def test_the_layout_is_never_guessed():
    square, rewards = [[[1, 0], [1, 0]], [[0, 1], [0, 1]]], [0, 1]
    assert satmdp.diameter(from_arrays(square, rewards, layout="sas")) == math.inf
    assert satmdp.diameter(from_arrays(square, rewards, layout="ass")) == 1
    with pytest.raises(InvalidInput, match="fits both layouts"):
        from_arrays(square, rewards)


def test_rewards_by_state_and_by_transition():
    sas = np.array([[[0.25, 0.75]], [[1, 0]]])
    rows = [[["1/4", "3/4"]], [[1, 0]]]
    assert from_arrays(sas, [0.1, 2]) == MDP(rows, [["1/10"], [2]])
    paid = np.array([[[4, 8]], [[1, 50]]])
    assert from_arrays(sas, paid) == MDP(rows, [[7], [1]])
    matrices = [sparse.csr_array(paid[:, 0])]
    assert from_arrays(sas.transpose(1, 0, 2), matrices) == MDP(rows, [[7], [1]])


def test_random_float32_rows_keep_their_support():
    rows = np.random.default_rng(0).dirichlet(np.full(12, 0.1), (12, 2)).astype(np.float32)
    mdp = from_arrays(rows, np.zeros(12))
    for s, a in np.ndindex(12, 2):
        read = [float(mdp.transitions[s][a].get(j, 0)) for j in range(12)]
        assert read == pytest.approx(rows[s, a].tolist(), rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("transitions", "rewards", "layout", "cause"),
    [
        (P, R, "ass", 'fits layout "sas"'),
        (P, R, "ssa", "layout must be"),
        (P, R.T, None, r"R has shape \(2, 6\)"),
        (P[:, :, :5], R, None, "neither"),
        (P[0], R, None, "three axes"),
        (None, None, None, "three axes"),
        ([[[1, 0], [1]], [[0, 1], [0, 1]]], [0, 0], "sas", "rectangular"),
        ([[[1, np.ones(2)]], [[0, 1]]], [0, 0], None, "differ in length"),
        (P * np.nan, R, None, "P at state 0, action 0: nan"),
        (P, R + np.inf, None, "R at state 0, action 0: inf"),
        (-P, R, None, "negative"),
        (P * 0, R, None, "sum to 0"),
        (P.astype(complex), R, None, "real numbers"),
        (np.ones((1, 1, 1), dtype=[("p", float)]), [0], None, "real numbers"),
        (np.ma.masked_equal(P, 0), R, None, "masked"),
        (np.ones((2, 0, 2)), [0, 0], None, "no action"),
        (sparse.eye(400_000, 100_000), [0], None, "a list with"),
        ([sparse.eye(1_000_001)], [0], None, "states, the limit"),
    ],
)
def test_bad_input(transitions, rewards, layout, cause):
    with pytest.raises(InvalidInput, match=cause):
        from_arrays(transitions, rewards, layout=layout)


CHAIN = [[0.75, 0.25], [1, 0]]


@pytest.mark.parametrize("form", [list, np.array, sparse.csr_array, sparse.coo_matrix])
def test_a_markov_chain(form):
    rows = [[["3/4", "1/4"]], [[1, 0]]]
    assert from_arrays(form(CHAIN)) == MDP(rows, [[0], [0]])
    assert from_arrays(form(CHAIN)).notes == ("there is no R, so every reward is 0",)
    for rewards in ([5, 1], [[5], [1]], form([[4, 8], [1, 50]])):
        assert from_arrays(form(CHAIN), rewards) == MDP(rows, [[5], [1]])
    with pytest.raises(InvalidInput, match=r"columns sum to 1.* transpose"):
        from_arrays(form([[0.75, 1], [0.25, 0]]))
    with pytest.raises(InvalidInput, match=r"sum to 0\.9,"):
        from_arrays(form([[0.7, 0.2], [1, 0]]))


def test_only_a_chain_needs_no_rewards():
    with pytest.raises(InvalidInput, match="R is missing"):
        from_arrays(P)


@pytest.mark.parametrize("unused", [[0.5, 0.5], [0, 0], [math.nan] * 2])
def test_an_infeasible_action_is_dropped(unused):
    sas = np.array([[[0.5, 0.5], [0, 1]], [unused, [0, 1]]])
    rewards = np.array([[5, 10], [-math.inf, -1]])
    expected = MDP(
        [[["1/2", "1/2"], [0, 1]], [[0, 1]]], [[5, 10], [-1]], action_names=[["0", "1"], ["1"]]
    )
    for paid in (rewards, rewards.tolist(), np.stack([rewards] * 2, axis=2)):
        assert from_arrays(sas, paid, layout="sas") == expected
    mdp = from_arrays(sas.transpose(1, 0, 2), rewards, layout="ass")
    assert mdp == expected
    assert "reward is -inf: 1" in mdp.notes[0]
    with pytest.raises(InvalidInput, match="every action of state 1"):
        from_arrays(sas, [0, -math.inf], layout="sas")


def test_minus_infinity_on_a_transition_that_never_happens():
    paid = [[[2, -math.inf]], [[-math.inf, 3]]]
    assert from_arrays([[[1, 0]], [[0, 1]]], paid).rewards == ((2,), (3,))
