"""What a reader of the paper needs from the ledger. Every verdict in it is looked up."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from satmdp.reference.display.blocks import Block, Table
from ..checks.evidence import Verdict
from ..claims import CLAIMS, repair_of
from ..claims.claim import Kind

Verdicts = Mapping[str, Verdict]

STRONGEST_FIRST: tuple[Verdict, ...] = ("proved", "tested", "open", "refuted")
_KINDS: dict[Kind, str] = {
    "statement": "Statements of the paper",
    "reading": "Readings of its text, which do not count against it",
    "ours": "Our own statements",
    "note": "Notes on definitions, conventions and our scan",
}
# An id in braces is shown with its verdict.
_THEOREMS = {
    "theorem-2": "Constant σ-regret holds, with a number: {theorem-2.explicit}. If some policy is "
    "below σ, another sampler attains the printed order: {theorem-2.routes}. With GOSPRL that "
    "order needs {eq-10} and {eq-11}.",
    "theorem-3": "For σ > ρ* a logarithmic bound holds, with Theorem 1's second term kept: "
    "{theorem-3.explicit}. Whether that term can go is undecided, and so is the case σ = ρ*.",
    "theorem-4": "It holds by another proof, which is prose by a language model. The printed one "
    "needs {lemma-12}, and a larger bound in (22): {eq-22.repaired}.",
    "theorem-5": "It holds, and its hypothesis even gives 12D/11: {theorem-5.ratio.sharp}.",
    "theorem-6": "As for Theorem 2: {theorem-6.explicit}.",
}


def counts(verdicts: Verdicts) -> dict[Kind, dict[Verdict, int]]:
    """How many of each kind have each verdict. A statement and its parts count once."""
    found = Counter((CLAIMS[id].kind, verdicts[id]) for id in _counted(verdicts))
    return {kind: {v: found[kind, v] for v in STRONGEST_FIRST} for kind in _KINDS}


def overview(verdicts: Verdicts) -> Iterator[Block]:
    """The theorems, the repairs and what is undecided. It needs the whole ledger."""

    def shown(id: str | None) -> str:
        return f"{id} ({verdicts[id]})" if id else "none is known"

    rows = [
        [id, verdicts[id], re.sub(r"\{(.*?)\}", lambda match: shown(match[1]), text)]
        for id, text in _THEOREMS.items()
    ]
    yield from ("The paper's own theorems:", "", Table(["theorem", "as printed", "finding"], rows))
    statements = [id for id in _counted(verdicts) if CLAIMS[id].kind == "statement"]
    repairs = {id: repair_of(id) for id in statements if verdicts[id] == "refuted"}
    rows = [[id, shown(to), CLAIMS[to].statement if to else ""] for id, to in repairs.items()]
    yield from ("", "Statements that need a repair:", "")
    yield from (Table(["statement", "repair", "what holds"], rows), "")
    rows = [[id, CLAIMS[id].statement] for id in statements if verdicts[id] == "open"]
    yield from ("Statements that we could not decide as printed:", "")
    yield from (Table(["statement", "what it says"], rows), "")
    for kind, tally in counts(verdicts).items():
        # A note claims nothing, so its verdict is not worth adding up.
        split = ", ".join(f"{n} {verdict}" for verdict, n in tally.items() if n and kind != "note")
        yield f"{_KINDS[kind]}: {sum(tally.values())}" + (f" ({split})." if split else ".")


def _counted(verdicts: Verdicts) -> list[str]:
    """All but the parts of a statement, and what only restates another entry."""
    return [
        id
        for id in verdicts
        if CLAIMS[id].kind != "statement" or ("." not in id and not CLAIMS[id].restates)
    ]
