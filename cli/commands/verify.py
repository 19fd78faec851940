"""`satmdp verify`."""

from typing import Annotated

import typer

from satmdp.reference import InvalidCertificate, ProvedClaim, verify
from satmdp.reference.display.blocks import printable
from satmdp.reference.errors import located
from satmdp.reference.formats.files import read_bytes
from satmdp.reference.formats.json_text import parse_json
from .. import options, output, status

FORMAT = "satmdp-verification/1"


@options.reads_a_model
def command(
    model: options.Model,
    certificate: Annotated[
        str, typer.Argument(metavar="CERTIFICATE", help="A file from `analyze --certificate`.")
    ],
    *,
    reading: options.Reading,
    as_json: options.Json = False,
) -> None:
    """Check a certificate against a model, without any solver."""
    mdp = reading.load(model)
    claims: tuple[ProvedClaim, ...] = ()
    failure = None
    try:
        with located(certificate), output.progress() as show:
            show("checking")
            claims = verify(mdp, parse_json(read_bytes(certificate)))
    except InvalidCertificate as error:
        failure = str(error)
    if as_json:
        proved = [claim.to_json() for claim in claims]
        output.print_json(
            {"format": FORMAT, "valid": not failure, "reason": failure, "claims": proved}
        )
    elif failure:
        print(f"The certificate is rejected. {printable(failure)}")
    else:
        print("The certificate is valid. It proves:", *claims, sep="\n  ")
    if failure:
        raise typer.Exit(status.DISAGREEMENT)
