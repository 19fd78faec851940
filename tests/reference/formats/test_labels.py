"""State labels: read, written, and used as targets."""

import json
import pickle
from fractions import Fraction
from pathlib import Path

import pytest

import satmdp
from satmdp import MDP, InvalidInput, compute, load

DRN = """@type: MDP
@nr_states
3
@model
state 0 init
action 0
1 : 0.2
0 : 0.5
2 : 0.3
action 1
1 : 0.75
2 : 0.25
state 1 hit "(x = 1)"
action 0
1 : 1
state 2 "(x = 1)"
action 0
2 : 1
"""
TRA = "3 3 3\n0 0 1 1\n1 0 2 1\n2 0 2 1\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.drn").write_text(DRN)


@pytest.mark.parametrize("name", ["m.drn", "copy.json", "copy.drn"])
def test_a_label_is_a_target_in_every_format_that_holds_it(name, satmdp_cli):
    satmdp.save(load("m.drn").rescaled(), name)
    assert load(name).labels == {"hit": (1,), "(x = 1)": (1, 2)}
    run = satmdp_cli("analyze", name, "--target", "hit", "--minimize", "--json")
    assert (run.json["reach_probabilities"], run.json["target"]) == (["2/5", "1", "0"], [1])


@pytest.mark.parametrize(
    "text",
    [
        '# Labels\n0="init" 1="deadlock" 2="goal"\n1: 0 2\n2: 2\n',
        "#DECLARATION\r\ninit deadlock goal\r\n#END\r\n1 init goal\r\n2 goal\r\n",
    ],
)
def test_label_files(text):
    Path("m.tra").write_text(TRA)
    Path("m.lab").write_bytes(text.encode())
    mdp = load("m.tra")
    assert (mdp.labels, mdp.initial) == ({"deadlock": (), "goal": (1, 2)}, {1: 1})
    assert compute(mdp, "reach_probabilities", target="deadlock") == (0, 0, 0)
    assert compute(mdp, "reach_probabilities", target="init") == (1, 1, 0)
    found = satmdp.analyze(mdp, target="deadlock")
    assert len(satmdp.verify(mdp, satmdp.certify(found))) == 2


def test_only_a_model_with_labels_needs_the_second_version(satmdp_cli):
    assert load("riverswim").to_json()["format"] == "satmdp/1"
    assert load("m.drn").to_json()["format"] == "satmdp/2"
    assert "cannot hold the labels" in satmdp_cli("convert", "m.drn", "m.csv").err
    assert pickle.loads(pickle.dumps(load("m.drn"))).labels["hit"] == (1,)


def test_version_2_opens():
    released = Path(__file__).parents[1] / "released"
    mdp = load(released / "labelled.model-2.json")
    assert mdp.labels == {"hit": (1,)}
    certificate = json.loads((released / "labelled.certificate-2.json").read_text())
    claims = {claim.quantity: claim.value for claim in satmdp.verify(mdp, certificate)}
    assert claims["reach_probabilities"] == (Fraction(2, 5), 1, 0)


def test_names_and_indices_are_not_confused(satmdp_cli):
    rows, rewards = [[{1: 1}], [{2: 1}], [{2: 1}]], [[0]] * 3
    mdp = MDP(rows, rewards, state_names=["2", "0", "7"], labels={"a": ["2"], "b": [2], "7": [0]})
    satmdp.save(mdp, "named.json")
    assert load("named.json").labels == {"a": (0,), "b": (2,), "7": (0,)}
    assert satmdp_cli("analyze", "named.json", "--target=0", "--json").json["target"] == [1]
    assert "no state or label" in satmdp_cli("analyze", "named.json", "--target=1").err
    assert "both a state and a label" in satmdp_cli("analyze", "named.json", "--target=7").err


@pytest.mark.parametrize("labels", [[1], {"a": 1}, {"a": [3]}, {"a": "01"}, {1: [0]}, {"a": [0.5]}])
def test_bad_labels(labels):
    with pytest.raises(InvalidInput, match="label"):
        MDP([[[1]]], [[0]], labels=labels)
