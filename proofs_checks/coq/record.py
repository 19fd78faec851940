"""What the last run of Coq accepted. Reading that needs no Coq."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from .formulas import coq_name, formulas_source

FOLDER = Path(__file__).parent
RECORD = FOLDER / "checked.json"


def sources() -> dict[str, str]:
    """The Coq files by their paths, with the formulas as satmdp.bounds has them now."""
    files = {path.relative_to(FOLDER).as_posix(): path for path in FOLDER.rglob("*.v")}
    texts = {name: path.read_text("utf-8") for name, path in files.items()}
    return texts | {"Generated/Formulas.v": formulas_source()}


def digest(texts: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps(texts, sort_keys=True).encode()).hexdigest()


def checked_theorem(id: str) -> str | None:
    """The theorem that proves this entry, if Coq accepted it from the present sources."""
    record, name = json.loads(RECORD.read_text("utf-8")), coq_name(id)
    return name if name in record["theorems"] and record["sources"] == digest(sources()) else None
