import json
from typing import NamedTuple

import pytest

from satmdp.cli import main


def pytest_addoption(parser):
    parser.addoption(
        "--models",
        type=int,
        default=300,
        help="how many random models the solvers are compared with the definitions on",
    )
    parser.addoption("--fail-on-skip", action="store_true", help="count a skipped test as failed")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--fail-on-skip") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture
def examples(request):
    """How many random cases sound code is audited on. --models 4000 makes it the default 200."""
    return request.config.getoption("--models") // 20


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def satmdp_cli(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code or 0, *capsys.readouterr())

    return run
