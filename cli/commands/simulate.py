"""`satmdp simulate`."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from satmdp.reference import InvalidInput
from satmdp.reference.model.rationals import brief

from .. import options, output, status, workers

if TYPE_CHECKING:
    from satmdp.reference.learners import Curve, Simulation

_SHARES_SHOWN = (1000, 100, 10, 4, 2, 1)


def command(
    model: options.Model,
    learner: Annotated[
        list[str],
        typer.Option(metavar="NAME,NAME", help="Any of sat-rl, sat-rl2, sat-ucrl and ucrl2."),
    ],
    horizon: options.Horizon,
    sigma: options.Sigma = None,
    runs: Annotated[int, typer.Option(metavar="N", help="Runs of each learner.")] = 10,
    seed: Annotated[int, typer.Option(metavar="N", help="The seed of the runs.")] = 0,
    fixed_rewards: Annotated[
        bool, typer.Option("--fixed-rewards", help="Pay the mean reward, not a Bernoulli draw.")
    ] = False,
    full_diameter_run: Annotated[
        bool, typer.Option("--full-diameter-run", help="Never abandon the diameter estimation.")
    ] = False,
    plot: Annotated[
        str | None, typer.Option(metavar="FILE", help="Draw the regret: .png, .svg or .pdf.")
    ] = None,
    trace: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write the first run as JSON Lines.")
    ] = None,
    jobs: workers.Jobs = None,
    scheduler: workers.Scheduler = None,
    termination: options.Termination = None,
    rewards: options.Rewards = None,
    rescale: options.Rescale = False,
    binary_floats: options.BinaryFloats = False,
    as_json: options.Json = False,
) -> None:
    """Run learners on a model, and report their mean regret."""
    from satmdp.reference.learners import simulate
    from satmdp.reference.learners.algorithms.catalogue import read_learner, read_name

    from ..regret_plot import check_plot_path, draw

    names = list(dict.fromkeys(map(read_name, ",".join(learner).replace(",", " ").split() or [""])))
    for name in names:
        read_learner(name, sigma)
    if trace is not None and len(names) > 1:
        raise InvalidInput("a trace holds one run; give --trace with one learner")
    if rewards in (["fixed"], ["bernoulli"]):
        raise InvalidInput("--rewards names reward files; rewards are Bernoulli or --fixed-rewards")
    if plot is not None:
        check_plot_path(plot)
    steps = options.read_horizon(horizon or "")
    mdp = options.load_model(
        model, termination, rewards, rescale, binary_floats, outputs=[trace, plot]
    )

    results: list[Simulation] = []
    with (
        suppress(KeyboardInterrupt),
        workers.executor(jobs, scheduler) as executor,
        output.progress() as show,
    ):

        def report(name: str, done: int, total: int) -> None:
            show(f"{name}: {done:,} of {total:,} runs")

        for name in names:
            show(name)
            results.append(
                simulate(
                    mdp,
                    name,
                    horizon=steps,
                    sigma=sigma,
                    runs=runs,
                    seed=seed,
                    rewards="fixed" if fixed_rewards else "bernoulli",
                    full_diameter_run=full_diameter_run,
                    trace=trace,
                    executor=executor,
                    progress=partial(report, name),
                )
            )
            if results[-1].interrupted:
                break

    finished = sum(len(result.runs) for result in results)
    cut = not results or finished < runs * len(names)
    if results and as_json:
        first, *others = (result.to_json() for result in results)
        output.print_json(first | {"interrupted": cut, "others": others})
    elif results:
        _print(model, results)
    if results and plot is not None:
        draw(plot, model, mdp, results)
    if cut:
        output.note(f"note: interrupted after {finished:,} of {runs * len(names):,} runs")
        raise typer.Exit(status.INCONCLUSIVE)


def _print(model: str, results: "list[Simulation]") -> None:
    first = results[0]
    level = "" if first.sigma is None else f", σ = {brief(first.sigma)}"
    print(
        f"{output.printable(model)}: ρ* = {output.decimal(first.optimal_gain)}{level}, "
        f"{first.rewards} rewards, seed {first.seed}; mean ± standard error\n"
    )
    shown = sorted(
        {max(t for t in first.steps if t <= max(1, first.horizon // n)) for n in _SHARES_SHOWN}
    )
    rows = [
        [r.learner, f"{len(r.runs):,}", f"{step:,}"]
        + [_cell(curve, r.steps.index(step)) for curve in (r.sigma_regret, r.regret)]
        for r in results
        for step in shown
    ]
    output.print_table(["learner", "runs", "steps", "σ-regret", "regret"], rows)
    print()
    rows = [
        [r.learner, phase, f"{steps:,.1f}", _cell((r.phases or {}).get(phase), -1)]
        for r in results
        for phase, steps in (r.phase_steps or {}).items()
        if r.learner != "ucrl2" or steps
    ]
    output.print_table(["learner", "phase", "steps", "σ-regret"], rows)


def _cell(curve: "Curve | None", index: int) -> str:
    if not curve:
        return "needs σ"
    mean, error = curve.mean[index], curve.stderr[index]
    digits = 1 if max(abs(mean), error or 0) >= 10 else 3
    return f"{mean:,.{digits}f}" + ("" if error is None else f" ± {error:,.{digits}f}")
