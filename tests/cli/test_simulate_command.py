import logging

import pytest
from distributed import LocalCluster
from matplotlib.figure import Figure

import satmdp
from satmdp.cli.regret_plot import _ucrl2_bound
from satmdp.reference.learners.simulation import many_runs

SMALL = ["simulate", "jaksch", "--sigma", "0.55", "--horizon", "1e4", "--runs", "3"]


def test_json(satmdp_cli):
    run = satmdp_cli(*SMALL, "--learner", "SAT-RL,ucrl2", "--learner", "sat-ucrl", "--json")
    found = run.json
    assert (run.status, run.err) == (0, "")
    assert (found["sigma"], found["optimal_gain"], found["runs"]) == ("11/20", "3/5", 3)
    assert [x["learner"] for x in (found, *found["others"])] == ["sat-rl", "ucrl2", "sat-ucrl"]
    assert set(range(500, 10_001, 500)) <= set(found["steps"])
    for curve in found["sigma_regret"], found["regret"], *found["phases"].values():
        assert len(curve["mean"]) == len(curve["stderr"]) == len(found["steps"])
    split = sum(curve["mean"][-1] for curve in found["phases"].values())
    assert found["sigma_regret"]["mean"][-1] == pytest.approx(split)


def test_any_workers_give_the_same_result(satmdp_cli):
    arguments = [*SMALL, "--learner", "sat-ucrl", "--json"]
    alone = satmdp_cli(*arguments).json
    assert satmdp_cli(*arguments, "--jobs", 2).json == alone
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        silence_logs=logging.CRITICAL,
    ) as cluster:
        assert satmdp_cli(*arguments, "--scheduler", cluster.scheduler_address).json == alone


@pytest.mark.parametrize(("allowed", "runs"), [(0, []), (2, [2]), (3, [3]), (4, [3, 1])])
def test_an_interrupted_job_reports_what_it_finished(allowed, runs, satmdp_cli, monkeypatch):
    calls, run_batch = [], many_runs._run_batch

    def interrupted(*arguments):
        calls.append(arguments)
        if len(calls) > allowed:
            raise KeyboardInterrupt
        return run_batch(*arguments)

    monkeypatch.setattr(many_runs, "_run_batch", interrupted)
    run = satmdp_cli(*SMALL, "--learner", "ucrl2,sat-rl", "--json")
    assert (run.status, run.err) == (3, f"note: interrupted after {allowed} of 6 runs\n")
    assert ([x["runs"] for x in (run.json, *run.json["others"])] if run.out else []) == runs


def test_the_options_reach_the_runs(satmdp_cli):
    common = ["simulate", "bandit:arms=1", "--learner", "ucrl2", "--horizon", 99, "--json"]
    assert satmdp_cli(*common, "--fixed-rewards").json["regret"]["stderr"][-1] == 0
    assert satmdp_cli(*common).json["regret"] != satmdp_cli(*common, "--seed", 1).json["regret"]
    rare = ["simulate", "m.json", "--learner", "sat-rl", "--sigma", 0, "--horizon", 300]
    satmdp.save(
        satmdp.MDP([[["9/10", "1/10"]], [["1/5", "4/5"]]], [[0], [1]], initial=[0, 1]), "m.json"
    )
    short, full = (
        satmdp_cli(*rare, "--json", *more).json for more in ([], ["--full-diameter-run"])
    )
    assert short["phase_steps"]["initialisation"] < 100 < full["phase_steps"]["initialisation"]


@pytest.mark.parametrize(
    ("name", "start", "more"),
    [("a.png", b"\x89PNG", ["--sigma", "1/2", "--learner", "sat-rl"]), ("a.PDF", b"%PDF", [])],
)
def test_plots(name, start, more, satmdp_cli, tmp_path):
    satmdp.save(satmdp.load("jaksch"), "$x_{$.json")  # not mathematics
    arguments = ["--learner", "ucrl2", "--horizon", 50, "--runs", 1, "--plot", name, *more]
    assert satmdp_cli("simulate", "$x_{$.json", *arguments).status == 0
    assert (tmp_path / name).read_bytes().startswith(start)


def test_the_bound_is_drawn_only_where_it_says_something():
    # D = 1 and Δ_g = 1/2, so the first term is 1156·2·4·2·log T: 255,532 at T = 1e6.
    swap = satmdp.MDP([[[0, 1]] * 2, [[1, 0]] * 2], [[0, 1]] * 2)
    axes = Figure().subplots()
    assert "vacuous" in _ucrl2_bound(axes, swap, 10**4)
    assert "vacuous" in _ucrl2_bound(axes, swap, 150_000)
    assert "does not apply" in _ucrl2_bound(axes, satmdp.load("bandit"), 10**6)
    assert not axes.lines
    _ucrl2_bound(axes, swap, 10**6)
    assert 255_531 < axes.lines[0].get_ydata()[0] < 255_600


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fork", "--learner", "ucrl2"], "does not communicate"),
        (["gym:CliffWalking-v1", "--termination", "restart", "--learner", "ucrl2"], "--rescale"),
        (["riverswim", "--learner", "ucrl2,sat-rl"], "--sigma"),
        (["riverswim", "--learner", ","], "choose from"),
        (["riverswim", "--learner", "ucrl2", "--rewards", "fixed"], "--fixed-rewards"),
        (["riverswim", "--learner", "ucrl2", "--plot", "no/a.png"], "cannot write"),
        (["riverswim", "--learner", "ucrl2", "--plot", "a.txt"], "ends in"),
        (["riverswim", "--learner", "ucrl2", "--trace", "no/a.jsonl"], "cannot write"),
        (["riverswim", "--learner", "ucrl2,sat-rl", "--sigma", 0, "--trace", "a"], "one learner"),
        (["riverswim", "--learner", "ucrl2", "--runs", 10**6], "100,000"),
        (["riverswim:states=5000", "--learner", "ucrl2"], "limit"),
    ],
)
def test_bad_input_is_refused_before_any_run(arguments, message, satmdp_cli):
    run = satmdp_cli("simulate", *arguments, "--horizon", "1e12")
    assert (run.status, run.out) == (2, "")
    assert message in run.err


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
