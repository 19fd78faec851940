"""Running the ledger: each entry's verdict, and the status of its printed proof."""

import json
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

from satmdp.bounds.formulas.catalogue import known_id
from satmdp.reference.display.blocks import Block, Table, wrapped
from satmdp.reference.display.result import Result
from satmdp.reference.model.rationals import whole_number
from satmdp.reference.parallel import run_tasks
from ..checks.evidence import Depth, Evidence, Verdict, short_ratio
from ..claims import CLAIMS

DEFAULT_EXAMPLES = 200
MAX_EXAMPLES = 10**7
FORMAT = "satmdp-claims/1"
RECORD = Path(__file__).parent / "recorded.json"

ProofStatus = Literal["supported", "incomplete", "needs repair", "cited", "none"]
_WEAKEST_FIRST: tuple[Verdict, ...] = ("refuted", "open", "tested", "proved")


@dataclass(frozen=True, kw_only=True)
class ClaimResult(Evidence):
    """An entry with its evidence. docs/checking.md explains the fields."""

    id: str
    statement: str
    proof: ProofStatus
    recorded: Verdict | None
    rests_on: Mapping[str, Verdict]
    reading: str
    repair: str | None
    slips: str
    parts: tuple["ClaimResult", ...] = field(repr=False)

    @property
    def as_recorded(self) -> bool:
        """Whether its verdict, and each part's, is the one in the recorded ledger."""
        return self.verdict == self.recorded and all(part.as_recorded for part in self.parts)

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            **super().to_json(),
            **{key: getattr(self, key) for key in ("statement", "proof", "recorded", "repair")},
            "rests_on": dict(self.rests_on),
            "reading": self.reading or None,
            "slips": self.slips or None,
            "parts": [part.to_json() for part in self.parts],
        }

    def _blocks(self, indent: str = "") -> Iterator[Block]:
        yield f"{indent}{self.id}: {self._verdict()}"
        inner, is_part = indent + "  ", bool(indent)
        reading = self.reading and f"Only under this reading: {self.reading}"
        steps = [f"{number}. {step}" for number, step in enumerate(self.steps, 1)]
        trusts = self.trusts and f"Trusts {self.trusts}."
        for text in (self.statement, reading, f"Evidence: {self.reason}.", *steps, trusts):
            yield from wrapped(text, inner)
        if not self.parts:
            yield from self._findings(inner)
        if self.proof != "none" and not is_part:
            yield f"{inner}Printed proof: {self.proof}."
        used = ", ".join(f"{id} ({verdict})" for id, verdict in self.rests_on.items())
        for text in (used and f"Rests on {used}.", self.slips):
            yield from wrapped(text, inner)
        for part in self.parts:
            yield from ("", *part._blocks(inner))
        if self.verdict == "refuted" and not is_part:
            if self.parts:
                yield ""
            repair = self.repair and f"Repair, {self.repair}: {CLAIMS[self.repair].statement}"
            yield from wrapped(repair or "No repair is known.", inner)

    def _verdict(self) -> str:
        same = self.verdict == self.recorded
        return self.verdict if same else f"{self.verdict} (recorded: {self.recorded})"

    def _summary(self) -> str:
        if self.verdict == "refuted":
            repair = f"see {self.repair}" if self.repair else "no repair is known"
            return f"under one reading; {repair}" if self.reading else repair
        if self.verdict == "tested" and self.cases:
            return f"{self.cases:,} cases"
        return textwrap.shorten(self.reason, 44, placeholder=" ...")


@dataclass(frozen=True, kw_only=True)
class LedgerReport(Result):
    """The results by id. If Ctrl-C `interrupted` the run, only the finished ones."""

    claims: Mapping[str, ClaimResult]
    seed: int
    examples: int
    interrupted: bool

    @property
    def changed(self) -> tuple[str, ...]:
        """The ids whose verdict differs from the recorded ledger."""
        return tuple(id for id, result in self.claims.items() if not result.as_recorded)

    def to_json(self) -> dict[str, Any]:
        """The data that `satmdp check --json` prints."""
        return {
            "format": FORMAT,
            **{key: getattr(self, key) for key in ("seed", "examples", "interrupted")},
            "changed": list(self.changed),
            "claims": [result.to_json() for result in self.claims.values()],
        }

    def _blocks(self) -> Iterator[Block]:
        rows = [
            [id, found._verdict(), found.proof, short_ratio(found.slack), found._summary()]
            for id, found in self.claims.items()
        ]
        yield from (Table(["claim", "verdict", "printed proof", "ratio", ""], rows), "")
        counts = Counter(found.verdict for found in self.claims.values())
        yield f"{', '.join(f'{count} {verdict}' for verdict, count in counts.most_common())}."
        yield "The ratio is the largest left side over right found. `satmdp check ID` explains."


def check(
    ids: Iterable[str] | None = None,
    *,
    seed: int = 0,
    examples: int = DEFAULT_EXAMPLES,
    executor: Executor | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> LedgerReport:
    """Decide these entries, or all of them. What they rest on is run too, but not reported.

    >>> check("lemma-2.first", examples=5).claims["lemma-2.first"].verdict
    'refuted'
    """
    depth = read_depth(seed, examples)
    asked = [find(id) for id in ([ids] if isinstance(ids, str) else ids or CLAIMS)]
    needed = [id for id in _closure(asked) if CLAIMS[id].check]
    tasks = [(id, depth) for id in needed]
    finished, interrupted = run_tasks(_run, tasks, executor=executor, progress=progress)
    evidence = {needed[index]: found for index, found in finished.items()}

    @cache
    def result(id: str) -> ClaimResult:
        claim = CLAIMS[id]
        parts, used = tuple(map(result, claim.parts)), list(map(result, claim.uses))
        found = _combined(evidence.get(id), parts)
        return ClaimResult(
            **{name: getattr(found, name) for name in Evidence.__dataclass_fields__},
            id=id,
            statement=claim.statement,
            proof=_proof_status(claim.source, found.verdict, used),
            recorded=recorded().get(id, {}).get("verdict"),
            rests_on={other.id: other.verdict for other in used},
            reading=claim.reading,
            repair=repair_of(id) if found.verdict == "refuted" else None,
            slips=claim.slips,
            parts=parts,
        )

    unfinished = set(needed) - evidence.keys()
    claims = {id: result(id) for id in asked if unfinished.isdisjoint(_closure([id]))}
    return LedgerReport(claims=claims, seed=seed, examples=examples, interrupted=interrupted)


def read_depth(seed: int, examples: int) -> Depth:
    return Depth(
        whole_number(seed, "the seed"),
        whole_number(examples, "examples", least=1, most=MAX_EXAMPLES),
    )


def find(id: str) -> str:
    return known_id(id, CLAIMS, "claim", "`satmdp check` lists them")


def repair_of(id: str) -> str | None:
    """The entry that holds in place of this one, or None if no repair is known."""
    candidates = (CLAIMS[id].repair, f"{id}.repaired", f"{id.partition('.')[0]}.repaired")
    return next((other for other in candidates if other in CLAIMS and other != id), None)


@cache
def recorded() -> dict[str, dict[str, Any]]:
    """The recorded ledger's entries by id."""
    return dict(json.loads(RECORD.read_text("utf-8"))["claims"])


def _run(task: tuple[str, Depth]) -> Evidence:
    id, depth = task
    run = CLAIMS[id].check
    assert run is not None
    return run(depth)


def _closure(ids: Iterable[str]) -> list[str]:
    order = list(dict.fromkeys(ids))
    for id in order:
        order += [other for other in (*CLAIMS[id].parts, *CLAIMS[id].uses) if other not in order]
    return order


def _combined(own: Evidence | None, parts: tuple[ClaimResult, ...]) -> Evidence:
    """An entry is no stronger than its weakest part."""
    weakest = min(parts, key=lambda part: _WEAKEST_FIRST.index(part.verdict), default=None)
    if weakest is None or (
        own and _WEAKEST_FIRST.index(own.verdict) <= _WEAKEST_FIRST.index(weakest.verdict)
    ):
        assert own is not None
        return own
    return replace(
        own or Evidence(verdict="open", reason="", cases=weakest.cases),
        verdict=weakest.verdict,
        reason=f"{weakest.id} is {weakest.verdict}",
        counterexample=weakest.counterexample,
    )


def _proof_status(source: str, verdict: Verdict, used: list[ClaimResult]) -> ProofStatus:
    if source != "proof":
        return "cited" if source == "citation" else "none"
    # A fault is passed on only through entries that nothing else has settled.
    if verdict == "refuted" or any(
        other.verdict == "refuted" or (other.verdict == "open" and other.proof == "needs repair")
        for other in used
    ):
        return "needs repair"
    verdicts = [verdict, *(other.verdict for other in used)]
    return "incomplete" if "open" in verdicts else "supported"
