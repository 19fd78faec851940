"""The auditor's pages, pasted into an empty folder as a new user would."""

import doctest
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from satmdp.audit import cases
from satmdp.audit.running.programs import request

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.M | re.S)


@pytest.fixture
def pasted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for source in blocks("auditing.md", "python"):
        (tmp_path / source.split()[1]).write_text(source)


@pytest.mark.usefixtures("pasted")
def test_the_tests_pass():
    run = subprocess.run([sys.executable, "-m", "pytest", "-q"], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


@pytest.mark.usefixtures("pasted")
def test_the_first_audit_prints_what_is_shown(satmdp_cli):
    command, shown = blocks("auditing.md", "console")[0].split("\n", 1)
    run = satmdp_cli(*shlex.split(command)[2:])
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.OutputChecker().check_output(shown, run.out, flags), run.out


def test_the_request_shown_is_the_first_one_sent():
    first = cases("policy_gain", examples=0)[0]
    assert json.loads(blocks("vectors.md", "json")[0]) == {"id": 1, **request(first, "sas")}
