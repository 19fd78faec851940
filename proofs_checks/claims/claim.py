"""One entry of the ledger."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal

from ..checks.evidence import Check


@dataclass(frozen=True)
class Claim:
    """A statement, and the check that decides it. Nothing here is a verdict.

    `check` may be None where the `parts` make up the whole. `source` says who vouches for it: a
    proof in the paper, a citation, the paper without proof, or this project. `uses` lists what that
    proof leans on. A `reading` is one way to take the text that the entry assumes; such an entry is
    never a part of another. `repair` names the entry that holds in its place, unless that is the
    `.repaired` of its id. `slips` are misprints that change no verdict.
    """

    id: str
    statement: str
    check: Check | None = None
    _: KW_ONLY
    source: Literal["proof", "citation", "remark", "satmdp"] = "proof"
    parts: tuple[str, ...] = ()
    uses: tuple[str, ...] = ()
    reading: str = ""
    repair: str = ""
    slips: str = ""
