"""`satmdp convert`."""

from typing import Annotated

import typer

from satmdp.reference.formats.sources import check_ending, write_model
from .. import options, output


def command(
    model: options.Model,
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="Where to write: .json, .csv, .tsv or .drn.")
    ],
    termination: options.Termination = None,
    rewards: options.Rewards = None,
    rescale: options.Rescale = False,
    binary_floats: options.BinaryFloats = False,
) -> None:
    """Write a model in another format, with exact numbers."""
    check_ending(file)
    mdp = options.load_model(model, termination, rewards, rescale, binary_floats, outputs=[file])
    for text in write_model(mdp, file):
        output.note(f"note: {text}")
