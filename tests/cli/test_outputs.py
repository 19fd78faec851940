"""No command writes over a file that it has read."""

import gzip
import os
from pathlib import Path

import pytest

import satmdp

TABLE = b"state,action,next_state,probability,reward\na,x,a,1,0\na,y,a,1,5\n"
FILES = {
    "t.csv": TABLE,
    "t.csv.gz": gzip.compress(TABLE),
    "m.tra": b"1 1\n0 0 1\n",
    "m.srew": b"1 1\n0 1\n",
    "m2.srew": b'# Reward structure "time"\n1 1\n0 1\n',
    "m.lab": b'0="init"\n0: 0\n',
}
SIMULATE = "simulate m.tra --learner ucrl2 --horizon 5 --runs 1"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in FILES.items():
        Path(name).write_bytes(content)
    os.symlink("t.csv", "soft.csv")
    os.link("t.csv", "hard.csv")


@pytest.mark.parametrize(
    "command",
    [
        "convert t.csv t.csv --rescale",
        "convert t.csv ./t.csv",
        "convert t.csv absent/../t.csv",
        "convert t.csv soft.csv",
        "convert soft.csv t.csv",
        "convert t.csv hard.csv",
        "convert t.csv.gz t.csv.gz",
        "analyze m.tra --certificate m.srew",
        "analyze m.tra --certificate m.lab",
        "analyze m.tra --rewards time --certificate m2.srew",
        f"{SIMULATE} --trace m.srew",
    ],
)
def test_inputs_are_kept(satmdp_cli, command):
    run = satmdp_cli(*command.split())
    assert (run.status, run.out) == (2, "")
    assert "not written, as it holds the model" in run.err
    assert {name: Path(name).read_bytes() for name in FILES} == FILES


def test_two_outputs_under_different_names(satmdp_cli):
    pytest.importorskip("matplotlib")
    os.link("t.csv", "plot.svg")
    run = satmdp_cli(*SIMULATE.split(), "--trace", "t.csv", "--plot", "plot.svg")
    assert run.status == 2
    assert "two outputs" in run.err


def test_a_file_that_was_read_earlier_can_be_replaced(satmdp_cli):
    assert satmdp_cli("convert", "t.csv", "t.json").status == 0
    assert satmdp_cli("convert", "t.json", "t.csv").status == 0
    satmdp.save(satmdp.load("t.csv").rescaled(), "t.csv")
    assert satmdp.load("t.csv").rewards == ((0, 1),)
