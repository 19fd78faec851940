"""`satmdp verify`."""

from typing import Annotated, Any

import typer

from satmdp.reference import InvalidCertificate, ProvedClaim, verify
from satmdp.reference.errors import located
from satmdp.reference.formats.files import read_bytes
from satmdp.reference.formats.json_text import parse_json
from satmdp.reference.model.rationals import brief, to_json, to_text

from .. import options, output, status

FORMAT = "satmdp-verification/1"


def command(
    model: options.Model,
    certificate: Annotated[
        str, typer.Argument(metavar="CERTIFICATE", help="A file from `analyze --certificate`.")
    ],
    termination: options.Termination = None,
    rewards: options.Rewards = None,
    rescale: options.Rescale = False,
    binary_floats: options.BinaryFloats = False,
    as_json: options.Json = False,
) -> None:
    """Check a certificate against a model, without any solver."""
    mdp = options.load_model(model, termination, rewards, rescale, binary_floats)
    claims: tuple[ProvedClaim, ...] = ()
    failure = None
    try:
        with located(certificate), output.progress() as show:
            show("checking")
            claims = verify(mdp, parse_json(read_bytes(certificate)))
    except InvalidCertificate as error:
        failure = str(error)
    if as_json:
        proved = [_document(claim) for claim in claims]
        output.print_json(
            {"format": FORMAT, "valid": not failure, "reason": failure, "claims": proved}
        )
    elif failure:
        print(f"The certificate is rejected. {output.printable(failure)}")
    else:
        print("The certificate is valid. It proves:", *map(_sentence, claims), sep="\n  ")
    if failure:
        raise typer.Exit(status.DISAGREEMENT)


def _document(claim: ProvedClaim) -> dict[str, Any]:
    value = claim.value
    return {
        "quantity": claim.quantity,
        "relation": claim.relation,
        "value": [to_text(entry) for entry in value]
        if isinstance(value, tuple)
        else to_text(value),
        "sigma": to_json(claim.sigma),
    }


def _sentence(claim: ProvedClaim) -> str:
    value = claim.value
    if not isinstance(value, tuple):
        text = brief(value)
    elif len(set(value)) == 1:
        text = f"{brief(value[0])} in every state"
    else:
        text = f"from {brief(min(value))} to {brief(max(value))}, by state"
    level = "" if claim.sigma is None else f" at sigma = {brief(claim.sigma)}"
    return f"{claim.quantity} {claim.relation} {text}{level}"
