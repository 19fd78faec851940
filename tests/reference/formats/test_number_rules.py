"""The rules by which floats and rounded decimals become exact."""

import logging
from decimal import Decimal
from fractions import Fraction
from random import Random

import numpy as np
import pytest

import satmdp
from satmdp import MDP, InvalidInput
from satmdp.reference.model.float_intake import Intake, Numeral, read_sigma


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        (Numeral("0.333333333333"), "0.333333333333"),
        (Numeral("0.3333333333333333"), "1/3"),
        (Numeral("0.33333333333333337"), "1/3"),
        (Numeral("0.333333333333333"), "1/3"),
        (Numeral("0.333333333333333333"), "0.333333333333333333"),
        (Numeral("0.12345678910000001"), "0.1234567891"),
        (Numeral("12345678901234567"), "12345678901234567"),
        (Numeral("1.2345678901234e-400"), "1.2345678901234e-400"),
        ("0.3333333333333333", "0.3333333333333333"),
        (Decimal("0.3333333333333333"), "0.3333333333333333"),
        (1 - 0.95, "1/20"),
        (0.1 + 0.2, "3/10"),
        (-2 / 3, "-2/3"),
        (1 / 3 + 1e-13, "0.3333333333334333"),
        (1e-17, "1e-17"),
        (5e-324, "5e-324"),
        (1 - 1e-12, "0.999999999999"),
        (float(np.float32(1 / 3)), "1/3"),
        (np.float32(20.1), "20.1"),
        (np.float32(200.13), "200.13"),
        (np.float32(2**19 + 3 / 16), "524288.1875"),
        (np.float32(1 / 1024), "1/1024"),
        (np.float32(1e-20), "1e-20"),
        (np.int64(7), "7"),
    ],
    ids=repr,
)
def test_one_number(given, meant):
    assert Intake().number(given) == Fraction(meant)


@pytest.mark.parametrize("kind", [float, np.float32])
@pytest.mark.parametrize("denominator", [3, 7, 997, 1000])
def test_every_simple_probability_comes_back(kind, denominator):
    for numerator in range(denominator + 1):
        meant = Fraction(numerator, denominator)
        assert Intake().number(kind(numerator / denominator)) == meant


def test_a_float_moves_little_and_never_to_zero():
    rng = Random(0)
    for _ in range(500):
        value = rng.random() * 10.0 ** rng.randint(-300, 3)
        assert abs(Intake().number(value) / Fraction(value) - 1) <= Fraction(1, 10**9)


def test_binary_floats():
    intake = Intake(binary_floats=True)
    assert intake.number(0.1) == Fraction(3602879701896397, 2**55)
    assert intake.number(np.float32(0.1)) == Fraction(13421773, 2**27)
    assert intake.number(Numeral("0.1")) == Fraction(1, 10)
    assert "binary value" in intake.notes()[0]


def test_sigma():
    assert [read_sigma(x) for x in ("0.55", 0.55, "11/20")] == [Fraction(11, 20)] * 3


def one_row(row):
    return satmdp.from_arrays([[row]] * len(row), [0] * len(row))


def test_a_rounded_row_is_repaired_and_reported(caplog):
    with caplog.at_level(logging.WARNING, "satmdp"):
        mdp = one_row([0.333333] * 3)
    assert set(mdp.transitions[0][0].values()) == {Fraction(1, 3)}
    assert mdp.notes == ("rows divided by their sum: 3; largest change 3.3e-7",)
    assert caplog.messages == list(mdp.notes)


def test_a_row_whose_floats_do_not_add_up_needs_no_repair():
    assert 0.7 + 0.2 + 0.1 != 1
    mdp = one_row([0.7, 0.2, 0.1])
    assert mdp.notes == ()
    assert list(mdp.transitions[0][0].values()) == [Fraction(k, 10) for k in (7, 2, 1)]


def test_a_repair_keeps_a_tiny_probability():
    assert one_row([1.0, 1e-17]).transitions[0][0][1] == Fraction(1, 10**17 + 1)


@pytest.mark.parametrize(
    ("row", "total"),
    [([0.5, 0.4], "0.9"), ([0.5, 0.50002], "1.00002"), (["1/2", "499999/1000000"], "0.999999")],
)
def test_other_sums_are_refused(row, total):
    with pytest.raises(InvalidInput, match=f"state 0, action 0: the probabilities sum to {total},"):
        one_row(row)


def test_the_constructor_is_strict():
    with pytest.raises(InvalidInput, match="is a float"):
        MDP([[[1.0]]], [[0]])
    with pytest.raises(InvalidInput, match=r"sum to 0\.999999,"):
        MDP([[["0.333333"] * 3]] * 3, [[0]] * 3)


def test_long_decimals_are_not_taken_for_fractions():
    rng = Random(0)
    for places in range(1, 13):
        for _ in range(300):
            text = str(Decimal(rng.randrange(10**12, 10**13)).scaleb(-places))
            assert Intake().number(Numeral(text)) == Fraction(text) == Intake().number(float(text))


def in_every_format(row, reward):
    """Files of a chain whose states all have this row and this reward."""
    states = range(len(row))
    steps = [(s, j, p) for s in states for j, p in enumerate(row)]
    rows = ",".join([f"[[{','.join(row)}]]"] * len(row))
    rewards = ",".join([f"[{reward}]"] * len(row))
    return {
        "m.json": f'{{"transitions": [{rows}], "rewards": [{rewards}]}}',
        "m.csv": "s,a,next,p,r\n" + "".join(f"{s},0,{j},{p},{reward}\n" for s, j, p in steps),
        "square.tsv": "\t".join(map(str, [*states, "reward\n"]))
        + "\t".join([*row, f"{reward}\n"]) * len(row),
        "m.drn": f"@type: DTMC\n@nr_states\n{len(row)}\n@model\n"
        + "".join(
            f"state {s} [{reward}]\naction 0\n" * (not j) + f"{j}:{p}\n" for s, j, p in steps
        ),
        "m.state.rew": "".join(f"{s} {reward}\n" for s in states),
        "m.tra": "dtmc\n" + "".join(f"{s} {j} {p}\n" for s, j, p in steps),
    }


@pytest.mark.parametrize("name", ["m.json", "m.csv", "square.tsv", "m.drn", "m.tra"])
def test_the_rules_hold_in_every_format(name, tmp_path):
    def load(row):
        for file, text in in_every_format(row, "12345678901.23").items():
            (tmp_path / file).write_text(text)
        return satmdp.load(tmp_path / name)

    for row in (["0.16667"] * 6, ["0.3333"] * 3):
        size = len(row)
        assert load(row) == MDP(
            [[[Fraction(1, size)] * size]] * size, [["1234567890123/100"]] * size
        )
    for row in (["0.3"] * 3, ["0.333"] * 3, ["0.3332"] * 3):
        with pytest.raises(InvalidInput, match="sum to"):
            load(row)


@pytest.mark.parametrize("kind", [float, np.float32, str, Decimal])
def test_rows_rounded_to_four_decimals(kind):
    assert set(one_row([kind("0.16667")] * 6).transitions[0][0].values()) == {Fraction(1, 6)}
    assert "divided" in one_row([kind(p) for p in ("0.25", "0.4167", "0.3334")]).notes[-1]
    # Zeros were not rounded, however many there are.
    with pytest.raises(InvalidInput, match="sum to"):
        one_row([kind("0.9995")] + [kind("0.0000")] * 20)
