"""`satmdp check`."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from satmdp.reference import InvalidInput
from .. import options, output, status, workers


def command(
    ids: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID ...]", help="Such as lemma-2 or eq-22; by default, all."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same run.")] = 0,
    examples: Annotated[
        int | None, typer.Option(metavar="N", help="Random cases for each claim: 200 by default.")
    ] = None,
    conjecture: Annotated[
        str | None, typer.Option(metavar="TEXT", help='Test your own: "bias_span <= diameter/2".')
    ] = None,
    assume: Annotated[
        str | None,
        typer.Option(metavar="KIND", help="A conjecture's models: communicating by default."),
    ] = None,
    jobs: workers.Jobs = None,
    scheduler: workers.Scheduler = None,
    as_json: options.Json = False,
) -> None:
    """Decide which of the paper's claims hold, or test a conjecture of your own."""
    with _without_traces():
        from satmdp import proofs_checks
        from satmdp.proofs_checks.ledger.verdicts import FORMAT

        depth = {"seed": seed} | ({} if examples is None else {"examples": examples})
        if conjecture is not None:
            if ids or jobs or scheduler:
                raise InvalidInput(
                    "--conjecture is one search; it takes no ID, --jobs or --scheduler"
                )
            with output.progress() as show:
                found = proofs_checks.conjecture(
                    conjecture,
                    assume=assume or "communicating",
                    progress=lambda done, total: show(f"model {done} of {total}"),
                    **depth,
                )
            if as_json:
                output.print_json({"format": FORMAT, "seed": seed, "claims": [found.to_json()]})
            else:
                output.show(found._blocks())
            statuses = {"refuted": status.DISAGREEMENT, "open": status.INCONCLUSIVE}
            raise typer.Exit(statuses.get(found.verdict, 0))

        if assume is not None:
            raise InvalidInput("--assume goes with --conjecture; the paper's claims have their own")
        with workers.executor(jobs, scheduler) as pool, output.progress() as show:
            report = proofs_checks.check(
                ids,
                executor=pool,
                progress=lambda done, total: show(f"check {done} of {total}"),
                **depth,
            )
    if as_json:
        output.print_json(report.to_json())
    elif ids:
        print("\n\n".join(map(str, report.claims.values())))
    else:
        output.show(report._blocks())
    if report.changed:
        output.note(f"these verdicts differ from the recorded ledger: {', '.join(report.changed)}")
        raise typer.Exit(status.DISAGREEMENT)
    if report.interrupted:
        output.note("note: interrupted, so only the finished entries are reported")
        raise typer.Exit(status.INCONCLUSIVE)


@contextmanager
def _without_traces() -> Iterator[None]:
    """Keep Hypothesis from leaving a folder where the user ran the command."""
    name = "HYPOTHESIS_STORAGE_DIRECTORY"
    if name in os.environ:
        yield
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ[name] = folder
        try:
            yield
        finally:
            del os.environ[name]
