"""Storm's DRN files, and PRISM's and Storm's explicit files."""

from fractions import Fraction
from pathlib import Path

import pytest
from random_models import random_model

import satmdp
from satmdp import MDP, InvalidInput

ROWS = [[["9/10", "1/10"]], [[0, 1], [1, 0]]]
NAMES = [["run"], ["run", "repair"]]
DRN = """// A machine
@type: MDP
@value_type: double
@parameters

@placeholders
$0 : 0.1
@reward_models
profit hours
@nr_states
2
@nr_choices
3
@model
state 0 [1, 0] "not init yet"
//[worn=0]
\taction run [0, 1]
\t\t0 : 9/10
\t\t1 : $0
state 1 [0.5, 0] worn init
\taction run [0, 1]
\t\t1 : 1
\taction repair [-2.5, 3]
\t\t0 : 1
"""
PRISM = "# Transitions (MDP)\n2 3 4\n0 0 0 0.9 run\n0 0 1 1/10 run\n1 0 1 1 run\n1 1 0 1 repair\n"
STORM = "mdp\n0 0 0 0.9 \n0 0 1 0.1 \n1 0 1 1 \n1 1 0 1 \n"


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Write the files, and load the first."""
    monkeypatch.chdir(tmp_path)

    def load(files, rewards=None):
        for name, text in files.items():
            Path(name).write_bytes(text.encode())
        return satmdp.load(next(iter(files)), rewards=rewards)

    return load


@pytest.mark.parametrize(
    "text", [DRN, DRN.replace("@nr_choices\n3\n", ""), DRN.replace("\n", "\r\n")]
)
def test_drn(read, text):
    profit = MDP(ROWS, [[1], ["1/2", -2]], action_names=NAMES, initial={1: 1})
    assert read({"m.drn": text}, "profit") == profit
    assert read({"m.drn": text}, ["hours", "profit"]).rewards == ((2,), (Fraction(3, 2), 1))


def test_drn_with_a_reward_model_that_has_no_name(read):
    files = {"m.drn": DRN.replace("profit hours", " hours ")}
    assert read(files, "hours").rewards == ((1,), (1, 3))
    assert read(files, "rew0").rewards[0] == (1,)


def test_drn_labels_and_initial_states(read):
    text = DRN.replace("repair", "run").replace('"not init yet"', "init")
    mdp = read({"m.drn": text}, "hours")
    assert mdp.action_names[1] == ("run#0", "run#1")
    assert mdp.initial == {0: Fraction(1, 2), 1: Fraction(1, 2)}
    assert "equal probabilities" in mdp.notes[0]


def test_a_chain_without_rewards(read):
    drn = "@type: DTMC\n@parameters\n\n@reward_models\n\n@nr_states\n2\n@model\n"
    drn += "state 0\naction 0\n1 : 1\nstate 1\naction __NOLABEL__\n0 : 1\n"
    forms = ["2 2\n0 1 1\n1 0 1\n", "dtmc\n0 1 1\n1 0 1\n", "2 2\n0 1:1\n1 1:0\n"]
    for files in ({"m.drn": drn}, *({"m.tra": text} for text in forms)):
        assert read(files) == MDP([[{1: 1}], [{0: 1}]], [[0], [0]])
        assert "every reward is 0" in read(files).notes[0]
    assert read({"m.tra": forms[0], "m.trew": "2 1\n1 0 1\n"}) == satmdp.load("cycle")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("profit hours", "a b", "no single reward model is named 'profit'; it has 'a', 'b'"),
        ("MDP", "CTMC", "must be MDP or DTMC"),
        ("@parameters\n", "@parameters\np q", "parameters"),
        ("double", "double-interval", "intervals"),
        ("@nr_states\n2", "@nr_states\n3", "declares 3 states, but the file has 2"),
        ("@nr_states\n2", "@nr_states\n1000000000", "states, the limit"),
        ("\taction repair [-2.5, 3]\n\t\t0 : 1\n", "", "declares 3 choices"),
        ("@model", "@models", "line 14: '@models' has no place"),
        ("state 1 ", "state 2 ", "line 20: expected state 1"),
        ("[0.5, 0] worn", "worn [0.5, 0]", "line 20: expected `state NAME"),
        ("[-2.5, 3]", "[-2.5]", "line 23: 1 rewards for 2 reward models"),
        ("[-2.5, 3]", "[nan, 3]", "line 23: 'nan' is not a finite number"),
        ("1 : 1", "2 : 1", "line 22: a successor is 2"),
        ("1 : $0", "0 : $0", "listed twice"),
        ("1 : $0", "1 : $1", "line 17: '.1' is not"),
        ("9/10", "0.8", r"state 0, action 0: the probabilities sum to 0\.9,"),
        ("\taction run [0, 1]\n\t\t0", "\t\t0", "line 17: expected a state, then an action"),
    ],
)
def test_bad_drn(read, old, new, cause):
    with pytest.raises(InvalidInput, match=cause):
        read({"m.drn": DRN.replace(old, new)}, "profit")


def test_several_reward_models_need_a_choice(read):
    with pytest.raises(InvalidInput, match="--rewards from 'profit', 'hours'"):
        read({"m.drn": DRN})


@pytest.mark.parametrize(
    "text", [PRISM, "2 3 4\n0 0.9:0 0.1:1 run\n1 1:1 run\n1 1:0 repair", "\ufeff" + PRISM]
)
def test_prism(read, text):
    files = {
        "m.tra": text,
        "m.srew": "# State rewards\n2 2\n0 1\n1 0.5\n",
        "m.trew": "2 3 1\n1 1 0 -2.5\n",
        "m.lab": '# Labels\n0="deadlock" 1="init"\n0: 0\n1: 1\n',
    }
    assert read(files) == MDP(ROWS, [[1], ["1/2", -2]], action_names=NAMES, initial={1: 1})


def test_storm(read):
    files = {
        "m.tra": STORM,
        "m.state.rew": "1 2\n",
        "m.trans.rew": "0 0 0 10\n0 0 1 20\n",
        "m.lab": "#DECLARATION\ninit worn\n#END\n1 worn init\n",
    }
    assert read(files) == MDP(ROWS, [[11], [2, 2]], initial={1: 1})


def test_choosing_among_reward_files(read):
    files = {
        "m.tra": PRISM,
        "m1.srew": '# Reward structure "hours"\n2 1\n0 1\n',
        "m1.trew": '# Reward structure "hours"\n2 3 1\n1 1 0 3\n',
        "m.parts.trans.rew": "1 1 0 7\n",
        "other.srew": "2 1\n1 5\n",
    }
    assert read(files).rewards == ((0,), (0, 0))
    assert "'m1.srew'" in read(files).notes[0]
    for chosen in ("hours", "1", ["m1.srew", Path("m1.trew")]):
        assert read(files, chosen).rewards == ((1,), (0, 3))
    assert read(files, "1").notes == ("the rewards '1' are the sum of 'm1.srew' and 'm1.trew'",)
    assert read(files, ["parts", "other.srew"]).rewards == ((0,), (5, 12))
    for chosen, cause in (("cost", "neither a file"), (["hours", "m1.srew"], "twice"), (3, "must")):
        with pytest.raises(InvalidInput, match=cause):
            read(files, chosen)


def test_deadlocks_stay_where_they_are(read):
    mdp = read({"m.tra": "3 1 1\n0 0 1 1\n", "m.srew": "3 1\n1 4\n"})
    assert mdp == MDP([[{1: 1}], [{1: 1}], [{2: 1}]], [[0], [4], [0]])
    assert mdp.notes[0].endswith(": 2")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"m.tra": PRISM.replace("1 1 0 1 repair\n", "")}, "declares 4 transitions"),
        ({"m.tra": PRISM.replace("2 3 4", "2 4 4")}, "declares 4 choices"),
        ({"m.tra": PRISM.replace("2 3 4", "2 3 4 2")}, "only an MDP or a DTMC"),
        ({"m.tra": "# Transitions (CTMC)\n1 1\n0 0 1\n"}, "CTMC"),
        ({"m.tra": "ctmc\n0 0 1\n"}, "ctmc"),
        ({"m.tra": "1000000000 1 1\n"}, "states, the limit"),
        ({"m.tra": "mdp\n0 0 1000000000 1\n"}, "line 2: a successor is"),
        ({"m.tra": "mdp\n"}, "at least one state"),
        ({"m.tra": STORM + "1 1 0 1\n"}, "line 6: .* listed twice"),
        ({"m.tra": STORM + "1 2 0\n"}, "line 6: expected `STATE CHOICE SUCCESSOR PROBABILITY`"),
        ({"m.tra": STORM.replace("0.9", "[0.8,0.9]")}, "line 2: .* not a finite number"),
        ({"m.tra": STORM.replace("0.9", "0.8")}, r"sum to 0\.9,"),
        ({"m.tra": PRISM, "m.srew": "1 1\n0 1\n"}, "m.srew: expected a header"),
        ({"m.tra": PRISM, "m.srew": "2 2\n0 1\n"}, "declares 2 rewards"),
        ({"m.tra": PRISM, "m.trew": "2 3 1\n1 1 1 1\n"}, "line 2: the model has no such"),
        ({"m.tra": STORM, "m.state.rew": "0 1\n0 2\n"}, "listed twice"),
        ({"m.tra": STORM, "m.trans.rew": "0 0 0 1\n1 1\n"}, "on every line"),
        ({"m.tra": PRISM, "m.srew": "2 0", "m.state.rew": "0 1"}, "same kind of reward"),
        ({"m.tra": PRISM, "m.lab": '0="init"\n2: 0\n'}, "m.lab: line 2: a state is 2"),
    ],
)
def test_bad_explicit_files(read, files, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(files)


def test_drn_round_trips_are_exact(tmp_path):
    for mdp in (satmdp.load("riverswim"), *map(random_model, range(40))):
        satmdp.save(mdp, tmp_path / "m.drn")
        assert satmdp.load(tmp_path / "m.drn") == mdp


def test_a_round_trip_through_storm(tmp_path):
    stormpy = pytest.importorskip("stormpy")
    ours, theirs = tmp_path / "ours.drn", tmp_path / "theirs.drn"
    options = stormpy.io.DirectEncodingParserOptions()
    options.build_choice_labeling = True
    river = satmdp.load("riverswim")
    for number, models in ((stormpy.Rational, map(random_model, range(25))), (float, [])):
        for mdp in (river, *models):
            satmdp.save(mdp, ours)
            model = stormpy.build_model_from_drn[number](ours, options=options)
            stormpy.io.export_to_drn(model, theirs)
            assert satmdp.load(theirs) == mdp


def test_storm_reads_its_explicit_files_as_we_do(read):
    stormpy = pytest.importorskip("stormpy")
    files = {
        "m.tra": STORM,
        "m.lab": "#DECLARATION\ninit\n#END\n0 init\n",
        "m.state.rew": "1 2\n",
        "m.trans.rew": "0 0 1 20\n1 1 0 5\n",
    }
    ours = satmdp.optimal_gain(read(files))
    result = stormpy.model_checking(
        stormpy.build_model_from_explicit(
            "m.tra", "m.lab", state_rewards="m.state.rew", transition_rewards="m.trans.rew"
        ),
        stormpy.parse_property("Rmax=? [LRA]"),
    )
    assert ours == Fraction(27, 11) == pytest.approx(result.get_value(0), rel=1e-5)


def test_rewards_of_a_neighbouring_model(read):
    loop, time = "1 1 1\n0 0 0 1\n", '# Reward structure "time"\n1 1\n0 {}\n'
    files = {"net.tra": loop, "net.srew": time.format(1), "net1.srew": time.format(5)}
    with pytest.raises(InvalidInput, match="same kind of reward"):
        read(files, "time")
    files |= {"net1.tra": loop, "net12.srew": time.format(7)}
    files |= {"net.old.tra": loop, "net.old.srew": time.format(9)}
    assert read(files, "time").rewards == ((1,),)
    assert read(files, "net1.srew").rewards == ((5,),)
    with pytest.raises(InvalidInput, match="neither a file"):
        read(files, "1")


def test_rewards_in_row_form(read):
    files = {"m.tra": "2 2 2\n0 1:1\n1 1:0\n", "m.trew": "2 2 1\n0\n1 3.5:0\n"}
    assert satmdp.optimal_gain(read(files)) == Fraction(7, 4)
    files = {"m.tra": PRISM, "m.trew": "2 3 3\n0 10:0 20:1 run\n1\n1 -2:0\n"}
    assert read(files).rewards == ((11,), (0, -2))
    assert read(files | {"m.trew": "2 3 0\n0\n1\n1\n"}).rewards == ((0,), (0, 0))
    with pytest.raises(InvalidInput, match="each choice needs a line"):
        read(files | {"m.trew": "2 3 1\n1 -2:0\n"})
    assert read({"m.tra": "2 2\n0 1:1\n1 1:0", "m.trew": "2 1\n0\n1 3:0"}).rewards == ((0,), (3,))


def test_a_chain_that_reaches_a_successor_under_two_labels(read):
    files = {"m.tra": "2 4\n0 0 0.25 a\n0 1 0.5 a\n0 1 0.25 b\n1 0 1 c\n"}
    assert read(files) == MDP([[["1/4", "3/4"]], [[1, 0]]], [[0], [0]])
    with pytest.raises(InvalidInput, match="listed twice"):
        read({"m.tra": files["m.tra"].replace("b", "a")})
    with pytest.raises(InvalidInput, match="negative"):
        read({"m.tra": "1 2\n0 0 2 a\n0 0 -1 b\n"})
    assert read(files | {"m.trew": "2 2\n0 1 2\n0 1 8\n"}).rewards == ((3,), (0,))
    with pytest.raises(InvalidInput, match="not each has a reward"):
        read(files | {"m.trew": "2 1\n0 1 2\n"})


def test_rounded_doubles_are_noted(read):
    text = DRN.replace("9/10", "0.6666666667").replace("0.1", "0.3333333333")
    (note,) = read({"m.drn": text}, "profit").notes
    assert all(words in note for words in ("Storm rounds", "0.6666666667", "--exact"))
    assert "-2.333333333" in read({"m.drn": DRN.replace("2.5", "2.333333333")}, "profit").notes[0]
    for exact in (DRN, text.replace("double", "rational")):
        assert read({"m.drn": exact}, "profit").notes == ()
    assert "PRISM rounds" in read({"m.tra": PRISM, "m.srew": "2 1\n0 0.333333333333"}).notes[0]


def test_equal_parts_are_one_object(read):
    states = "".join(f"state {s}\naction go [1]\n0 : 1/3\n1 : 2/3\n" for s in range(2))
    mdp = read({"m.drn": f"@type: MDP\n@nr_states\n2\n@model\n{states}"})
    assert mdp.transitions[0][0] is mdp.transitions[1][0]
    assert mdp.rewards[0] is mdp.rewards[1]
    assert mdp.action_names[0] is mdp.action_names[1]


def test_a_repeated_line_is_read_as_it_is_alone(read):
    """Padding makes each line unlike the others, so that nothing can be remembered."""
    row = ["action a [0.30000000000000004]", "2 : 0.33333", "0 : 0", "1 : 0.66666"]
    lines = [line for s in range(3) for line in (f'state {s} [1] "x: y" init', *row, *row)]
    padded = [" " * n + line + " " * n for n, line in enumerate(lines)]
    header = "@type: MDP\n@nr_states\n3\n@model\n"
    plain, odd = (read({"m.drn": header + "\n".join(body)}) for body in (lines, padded))
    assert (plain, plain.labels, plain.notes) == (odd, odd.labels, odd.notes)
    assert plain.transitions[2][1] == {1: Fraction(2, 3), 2: Fraction(1, 3)}
    assert "as simple fractions: 6;" in plain.notes[1]
    assert "divided by their sum: 6;" in plain.notes[2]


def test_a_misplaced_line_is_named_before_the_row_that_it_spoils(read):
    text = DRN.replace("\t\t1 : $0\n", "").replace("worn init\n", "worn init\n1 : $0\n")
    with pytest.raises(InvalidInput, match="line 20: expected a state, then an action"):
        read({"m.drn": text}, "profit")
