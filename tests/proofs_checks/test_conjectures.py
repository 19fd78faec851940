from fractions import Fraction

import pytest

from satmdp import MDP, InvalidInput, load
from satmdp.proofs_checks import conjecture
from satmdp.reference import definitions


def test_a_counterexample_is_exact_and_small(satmdp_cli):
    run = satmdp_cli("check", "--conjecture", "bias_span <= diameter/2", "--json")
    (found,) = run.json["claims"]
    example = found["counterexample"]
    assert (run.status, found["verdict"]) == (1, "refuted")
    assert len(example["model"]["transitions"]) == 2
    assert (
        Fraction(example["left"]) > Fraction(example["right"]) == Fraction(example["diameter"]) / 2
    )


def test_the_definitions_confirm_a_counterexample():
    model = conjecture("worst_case_diameter <= diameter").counterexample.case["model"]
    assert definitions.worst_case_diameter(model) > definitions.diameter(model)


def test_the_best_constant():
    found = conjecture("diameter <= 4 * worst_case_diameter", examples=20, climb=100)
    assert (found.verdict, found.best_constant) == ("tested", Fraction(1, 4))


@pytest.mark.parametrize(
    ("statement", "assume", "verdict"),
    [
        ("diameter <= worst_case_diameter", "communicating", "tested"),
        ("diameter <= worst_case_diameter", "any", "refuted"),
        ("start_state_gap == gap", "ergodic", "tested"),
        ("0 < min_sigma_gap <= max_sigma_gap <= sigma", "communicating", "tested"),
        ("sigma_margin == optimal_gain - sigma", "communicating", "tested"),
        ("sigma_margin > 0", "communicating", "refuted"),
        ("1 <= S <= 2", "communicating", "refuted"),
        ("S == states", "any", "tested"),
        ("diameter / diameter == 1", "communicating", "tested"),
        ("1 / (S - S) > 0", "communicating", "open"),
        ("log(-S) < 1", "communicating", "open"),
        ("0.1 + 0.2 == 0.3", "any", "tested"),
        ("2^3^2 ≥ 512 ≥ −2^2 + 516", "any", "tested"),
        ("sqrt(2) < 1.41421356237309504880168872420969807857", "any", "tested"),
        ("sqrt(2) < 1.41421356237309504880168872420969807856", "any", "refuted"),
        ("ceil(log2(S)) <= min(S, 3) <= max(floor(exp(1)), abs(-S))", "any", "tested"),
        ("9^9^9 > S", "any", "tested"),
        ("policy_gain <= optimal_gains <= max(optimal_gains)", "any", "tested"),
        ("policy_gain == optimal_gains", "any", "refuted"),
        ("span(optimal_bias) == bias_span and min(bellman_gaps) == 0", "communicating", "tested"),
        ("max(discounted_values) <= 1 / (1 - discount)", "any", "tested"),
        ("discounted_values <= 1000", "any", "refuted"),
        ("hitting_times <= diameter", "communicating", "tested"),
        ("horizon_values <= horizon", "any", "tested"),
        ("optimistic_gain == optimal_gain", "communicating", "refuted"),
        ("kemeny_constant <= policy_diameter", "irreducible", "tested"),
    ],
)
def test_verdicts(statement, assume, verdict):
    assert conjecture(statement, assume=assume, examples=20, climb=200).verdict == verdict


def test_sides_that_intervals_cannot_separate_decide_nothing(satmdp_cli):
    run = satmdp_cli("check", "--conjecture", "exp(log(S + 1)) < S + 1", "--examples", 3)
    assert run.status == 3
    assert "too close to call" in run.out


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("", "cannot read"),
        ("diameter", "compare two sides"),
        ("S != 2", "compare two sides"),
        ("diameter = 1", "cannot read"),
        ("2 S < 3", "cannot read"),
        ("D <= 3", "no quantity"),
        ("bellman_gaps <= 3", "is a table"),
        ("S < 2 or S > 2", "compare two sides"),
        ("S² < 3", "superscript two"),
        ("S < 3 # or more", "number sign"),
        ("S < 1,5", "compare two sides"),
        ("S < True", "True"),
        ("S < 0x10", "0x10"),
        ("S < 1e999999999", "1e999999999"),
        ("S < 7 // 2", "not arithmetic"),
        ("S < log(2, 3)", "not arithmetic"),
        ("S < open('made', 'w').write('')", "not arithmetic"),
        ("S < " + "-" * 200 + "1", "nested"),
        ("S < " + "1+" * 300 + "1", "at most 500"),
    ],
)
def test_what_is_not_arithmetic_is_refused(statement, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InvalidInput, match=cause):
        conjecture(statement)
    assert list(tmp_path.iterdir()) == []


def test_an_identity_that_intervals_cannot_settle_stays_open():
    found = conjecture("sqrt(2) * sqrt(2) == 2", examples=5)
    assert found.verdict == "open"
    assert found.reason.endswith("cases were too close to call")


def test_hypotheses_are_kept_and_climbed_to():
    given = ["S >= 2", "1e7 <= diameter <= 1.1e7"]
    found = conjecture("diameter <= 1", given=given, max_states=3, examples=10, climb=4000)
    assert 10**7 <= definitions.diameter(found.counterexample.case["model"]) <= 11 * 10**6
    assert conjecture("diameter >= 1", given="S >= 2", examples=5).verdict == "tested"
    assert conjecture("diameter >= 1", given="S < 1", examples=2).verdict == "open"


def test_a_vacuous_statement_says_so():
    found = conjecture("diameter >= log(S)/log(A) - 3", examples=10)
    assert (found.verdict, found.best_constant, found.near_failing) == ("tested", None, False)
    assert "never near failing" in str(found)
    assert conjecture("bias_span <= diameter", examples=10).near_failing


def test_the_sizes_searched_are_kept_and_reported():
    found = conjecture(
        "3 <= S <= 4 and A <= 2", min_states=3, max_states=4, max_actions=2, examples=10
    )
    assert (found.verdict, found.states, found.actions) == ("tested", (3, 4), (1, 2))
    assert "communicating models of 3 to 4 states and 1 to 2 actions" in str(found)


def test_given_models_stay_as_they_are():
    river, trap = load("riverswim"), MDP([[[0, 1]], [[0, 1]]], [[0], [1]])
    assert conjecture("diameter <= 15", on=river).cases == 1
    assert conjecture("diameter <= 15", on=[river, trap]).counterexample.case["model"] == trap
    assert conjecture("diameter <= 15", on=[river, trap], assume="communicating").cases == 1
    case = conjecture("discounted_values <= 50", on=river).counterexample.case
    assert case["model"] == river
    assert definitions.discounted_values(river, case["discount"])[case["state"]] > 50


def test_a_budget_ends_the_search():
    assert conjecture("S >= 1", budget=0).verdict == "open"
    assert conjecture("S >= 1", budget=0.05, climb=10**9).verdict != "refuted"


def test_an_interrupted_search_keeps_its_finished_rounds():
    def stop(done, total):
        if done == 1:
            raise KeyboardInterrupt

    found = conjecture("S >= 1", examples=200, climb=0, progress=stop)
    assert (found.verdict, found.interrupted) == ("tested", True)
    assert found.cases <= 100


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"assume": "nice"}, "no kind"),
        ({"min_states": 5, "max_states": 4}, "max_states"),
        ({"max_states": 51}, "max_states"),
        ({"max_states": 17, "assume": "unichain"}, "up to 16"),
        ({"max_actions": 1, "assume": "tied"}, "needs more"),
        ({"climb": -1}, "climb"),
        ({"budget": "long"}, "budget"),
        ({"given": "S"}, "compare two sides"),
        ({"on": "riverswim"}, "expected an MDP"),
        ({"on": []}, "expected an MDP"),
        ({"on": load("cycle"), "max_states": 3}, "cannot be limited"),
        ({"executor": 2}, "executor"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(InvalidInput, match=cause):
        conjecture("S >= 1", **options)
