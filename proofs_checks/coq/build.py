"""Builds the proofs from nothing, and finds out what they assume. The script `check` runs this."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from graphlib import TopologicalSorter
from pathlib import Path

from satmdp.reference.formats.files import write_text
from .models import models_source
from .record import FOLDER, RECORD, digest, sources

# The standard library's axioms for the reals, for classical logic and for choice.
AXIOMS = {
    "ClassicalDedekindReals.sig_forall_dec",
    "ClassicalDedekindReals.sig_not_dec",
    "FunctionalExtensionality.functional_extensionality_dep",
    "Classical_Prop.classic",
    "ClassicalEpsilon.constructive_indefinite_description",
}
# Coq reports only what a theorem depends on. These are refused even where nothing does.
_UNPROVED = re.compile(r"\b(Admitted|Admit|admit|Axioms?|Parameters?|Conjectures?)\b")
_SECONDS = 150


class Rejected(Exception):
    """Why the proofs do not stand."""


def present_sources() -> dict[str, str]:
    return sources() | {"Generated/Values.v": models_source()}


def theorems(texts: Mapping[str, str]) -> list[str]:
    """The definitions of Statements.v that have no parameters."""
    return re.findall(r"^Definition (\w+) :=", texts["Statements.v"], re.MULTILINE)


def refuse_unproved(texts: Mapping[str, str]) -> None:
    for name, text in texts.items():
        if found := _UNPROVED.search(text):
            raise Rejected(f"{name} has {found[0]}")


def refuse_other_axioms(printed: str) -> None:
    """In the output of Print Assumptions, each assumption starts a line."""
    heading, *assumed = re.findall(r"^\S+", printed, re.MULTILINE) or [""]
    if heading != "Axioms:":
        raise Rejected(f"Coq did not list the assumptions:\n{printed}")
    if others := set(assumed) - AXIOMS:
        raise Rejected(f"the proofs assume {', '.join(sorted(others))}")


def _audit(texts: Mapping[str, str]) -> str:
    """A file that needs a proof and an instance of each statement, and prints what they assume."""
    modules = {Path(name).stem: text for name, text in sorted(texts.items())}
    place = {
        name: f"{module}.{name}"
        for module, text in modules.items()
        for name in re.findall(r"^(?:Theorem|Example) (\w+)", text, re.MULTILINE)
    }
    for name in theorems(texts):
        if missing := {name, f"{name}_instance"} - place.keys():
            raise Rejected(f"no file has {' or '.join(sorted(missing))}")
    terms = [f"({place[name]} : Statements.{name})" for name in theorems(texts)]
    terms += [f"@{name}" for name in place.values()]
    lets = "".join(f"let _ := {term} in\n" for term in terms)
    return (
        f"From Satmdp Require {' '.join(modules)}.\n"
        f"Definition everything := {lets} tt.\nPrint Assumptions everything.\n"
    )


def _coq(folder: Path, program: str, *arguments: str) -> str:
    command = [program, "-R", ".", "Satmdp", *arguments]
    try:
        run = subprocess.run(
            command, cwd=folder, capture_output=True, encoding="utf-8", timeout=_SECONDS
        )
    except FileNotFoundError:
        raise Rejected(f"{program} is missing; install coq and libcoq-coquelicot") from None
    except subprocess.TimeoutExpired as error:
        raise Rejected(str(error)) from None
    if run.returncode:
        raise Rejected(run.stderr.strip())
    return run.stdout


def _compile(folder: Path, names: list[str]) -> dict[str, str]:
    """What each file prints. A file starts once those that it requires are done."""
    rules = re.findall(r"^(\S+\.v)o .*?: (.*)", _coq(folder, "coqdep", *names), re.MULTILINE)
    needs = {name: re.findall(r"(\S+\.v)o\b", rest) for name, rest in rules}
    jobs: dict[str, Future[str]] = {}

    def run(name: str) -> str:
        for other in needs[name]:
            jobs[other].result()
        return _coq(folder, "coqc", "-q", "-noglob", "-w", "+local-declaration", name)

    with ThreadPoolExecutor(len(names)) as pool:
        for name in TopologicalSorter(needs).static_order():
            jobs[name] = pool.submit(run, name)
    return {name: job.result() for name, job in jobs.items()}


def build(texts: Mapping[str, str]) -> None:
    """Raises Rejected unless Coq accepts every statement, from the standard axioms alone."""
    refuse_unproved(texts)
    files = {**texts, "Audit.v": _audit(texts)}
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(text, "utf-8")
        refuse_other_axioms(_compile(Path(folder), list(files))["Audit.v"])


def stale_files(texts: Mapping[str, str]) -> dict[Path, str]:
    """The files that differ from what a build of these sources records, with their new texts."""
    record = {"format": "satmdp-coq/1", "sources": digest(texts), "theorems": theorems(texts)}
    due = {FOLDER / name: text for name, text in texts.items() if name.startswith("Generated/")}
    due[RECORD] = json.dumps(record, indent=1) + "\n"
    return {p: text for p, text in due.items() if not p.exists() or p.read_text("utf-8") != text}


def main() -> None:
    parser = argparse.ArgumentParser("check", description="Check the proofs with Coq.")
    parser.add_argument("--record", action="store_true", help="rewrite Generated/ and checked.json")
    record, texts = parser.parse_args().record, present_sources()
    try:
        build(texts)
    except Rejected as reason:
        sys.exit(f"Rejected: {reason}")
    for path, text in stale_files(texts).items():
        if not record:
            sys.exit(f"Coq accepts the proofs, but {path.name} is stale; run check --record")
        write_text(path, text)
    print(f"Coq accepts all {len(theorems(texts))} theorems and their instances.")


if __name__ == "__main__":
    main()
