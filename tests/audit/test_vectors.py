import hashlib
import json
from fractions import Fraction
from pathlib import Path

import jsonschema
import pytest

import satmdp
from satmdp.audit import cases, read_vectors
from satmdp.reference.formats.json_model import from_document
from satmdp.reference.quantities.table import QUANTITIES

RELEASED = Path(__file__).parent / "released" / "vectors-1.json"


@pytest.mark.parametrize("quantity", QUANTITIES)
def test_vectors_fit_the_schema_and_are_proved(quantity, satmdp_cli, tmp_path):
    path = tmp_path / "vectors.json"
    run = satmdp_cli("vectors", "--quantity", quantity, "--assume=any", "--examples=1", "-o", path)
    assert (run.status, run.out) == (0, "")
    document = json.loads(path.read_text(), parse_constant=pytest.fail)
    jsonschema.Draft202012Validator(document["schema"]).validate(
        document | {"cases": document["cases"][::16]}
    )
    assert read_vectors(path) == cases(quantity, assume="any", examples=1)
    for vector in document["cases"][::2] if QUANTITIES[quantity].claims else ():
        model = from_document(vector.get("certified_model", vector["exact"]["model"]))
        claim = satmdp.verify(model, vector["certificate"])[-1]
        if quantity.endswith(("gain", "gains", "diameter", "gap", "d_values", "ties", "times")):
            proved = claim.value if isinstance(claim.value, tuple) else [claim.value]
            expected = vector["expected"]
            assert set(map(str, proved)) == set(expected if type(expected) is list else [expected])


def test_standard_output_and_schema(satmdp_cli):
    document = satmdp_cli("vectors", "--quantity", "diameter,gap", "--layout", "ass").json
    bandit = next(vector for vector in document["cases"][::2] if vector["id"] == "bandit")
    assert (bandit["P"], bandit["R"]) == ([[[1]]] * 3, [[0.25, 0.75, 0.5]])
    schema = satmdp_cli("vectors", "--schema").json
    assert schema == document["schema"]
    jsonschema.Draft202012Validator.check_schema(schema)
    bandit["expected"] = 0.5
    assert not jsonschema.Draft202012Validator(schema).is_valid(document | {"cases": [bandit]})


def test_case_set_1_is_written_as_it_was_released(satmdp_cli):
    """The digest is that of the first release's output."""
    text = json.dumps(satmdp_cli("vectors", "--case-set=1", "--examples=2").json, sort_keys=True)
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "4421f2a51e33e840"


def test_bad_options_leave_the_file_alone(satmdp_cli, tmp_path):
    path = tmp_path / "vectors.json"
    path.write_text("kept")
    assert satmdp_cli("vectors", "--quantity", "diameter,gain", "-o", path).status == 2
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(path.name, "kept")]
    assert "cannot write" in satmdp_cli("vectors", "-o", tmp_path / "no" / "file").err


def test_version_1_opens():
    assert [(case.id, case.expected) for case in read_vectors(RELEASED)] == [
        ("split", float("inf")),
        ("sigma-between", Fraction(1, 8)),
        ("fork", (Fraction(1, 2), 0, 1)),
        ("half-radius", Fraction(3, 4)),
    ]


def test_quoted_actions(tmp_path):
    text = RELEASED.read_text().replace('"policy": [0, 0, 0]', '"policy": ["0", "0", 0.0]')
    (tmp_path / "quoted.json").write_text(text)
    assert read_vectors(tmp_path / "quoted.json")[2].policy == (0, 0, 0)


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        ("vectors/1", "vectors/3", "upgrade satmdp"),
        ('"cases"', '"tests"', '"cases" is missing'),
        ('"expected": "1/8"', '"expected": "1/4"', "case 1: the file says '1/4'"),
        ('"exact"', '"inexact"', 'case 0: "exact" is missing'),
        ('"sigma": "5/8"}', '"level": "5/8"}', "unknown key 'level'"),
        ('"quantity": "diameter"', '"quantity": 3', "no quantity"),
    ],
)
def test_damaged_files(old, new, text, tmp_path):
    (tmp_path / "damaged.json").write_text(RELEASED.read_text().replace(old, new))
    with pytest.raises(satmdp.InvalidInput, match=text):
        read_vectors(tmp_path / "damaged.json")
