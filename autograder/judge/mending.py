"""Prove a slip: find one small edit of the student's own code that passes every property."""

import heapq
import math
import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import dropwhile, islice

from ..checks.failures import Raised
from ..checks.subject import Subject
from ..model.course import Exercise
from ..model.results import Edit
from ..read.answers import Answers
from ..read.pieces import Piece
from ..read.recovery import parse
from ..sandbox import wire
from ..sandbox.runner import Runner
from .edits import Order, Vocabulary, edits_of
from .key import Key
from .properties import body_of
from .verdict import Verdict, first_failure

# The search is bounded by counts, so that it gives the same result on every machine.
MOST_EDITS, MOST_PROOFS, MOST_RUNAWAYS = 1500, 10, 3
MOST_EFFORT = 200_000  # as the course's probes count it, for answers that are slow to run
LIKELY = 2  # the last tier of edits tried, with a fifth of the effort, once a graver kind is proven
MOST_CHARACTERS = 5000  # of code to edit
SCREENING_SHARE = 0.2  # of a call's time limit: an edit can make a loop endless


@dataclass
class Candidate:
    piece: Piece
    text: str  # the piece, edited
    order: Order


def find_edit(
    exercise: Exercise, verdict: Verdict, new_runner: Callable[[], Runner], key: Key
) -> Edit | None:
    name, failed = exercise.name, verdict.failed[0]
    every = [checked for checked in key.sheets[name].tried if checked.weight]
    screens = [replace(failed, examples=failed.examples[:1], calls=failed.calls[:1]), failed]
    is_proven = all(finding.kind for finding in verdict.findings)
    most_effort = MOST_EFFORT / 5 if is_proven else MOST_EFFORT
    proofs = runaways = effort = 0

    def is_right(runner: Runner, source: str) -> bool:
        student = _edited(runner, source, name, exercise.call_seconds)
        return not first_failure(student, every, key, body_of)

    with new_runner() as screening:
        answers = screening.run.program.answers
        parts, touched = answers.parts(name), set()
        vocabulary = Vocabulary.of(answers, key.messages["edits"])
        candidates = _candidates(parts, vocabulary, verdict, LIKELY if is_proven else math.inf)
        for candidate in islice(candidates, MOST_EDITS):
            touched.add(candidate.piece)
            source = _source(parts, touched, candidate, exercise, answers)
            student = _edited(screening, source, name, exercise.call_seconds * SCREENING_SHARE)
            if first_failure(student, screens, key, body_of):
                runaways += screening.worker is None
                effort += _effort(screening)
            else:
                proofs += 1
                with new_runner() as clean:
                    if is_right(clean, source):
                        unedited = replace(candidate, text=candidate.piece.source)
                        source = _source(parts, touched, unedited, exercise, answers)
                        # If merely running the code again mends it, no edit is to blame.
                        return None if is_right(clean, source) else _as_edit(candidate)
            if proofs >= MOST_PROOFS or runaways >= MOST_RUNAWAYS or effort > most_effort:
                break
    return None


def _candidates(
    parts: list[Piece], vocabulary: Vocabulary, verdict: Verdict, last_tier: float
) -> Iterator[Candidate]:
    parts = [piece for piece in parts if piece.rank and piece.is_own_work]
    if sum(len(piece.text) for piece in parts) > MOST_CHARACTERS:
        return
    failure = verdict.findings[0].failure
    places = failure.error["places"] if isinstance(failure, Raised) else []

    def of(piece: Piece) -> Iterator[Candidate]:
        raised = {p["line"] - piece.line for p in places if p["cell"] == (piece.cell or 0)}
        edits = edits_of(piece.text, vocabulary, raised, last_tier)
        return (Candidate(piece, text, order) for order, text in edits)

    found = heapq.merge(*map(of, parts), key=lambda candidate: candidate.order)
    yield from (c for c in found if not isinstance(parse(c.text), SyntaxError))


def _source(
    parts: list[Piece], touched: set[Piece], edited: Candidate, exercise: Exercise, answers: Answers
) -> str:
    """Code that makes this edit, undoes the earlier ones, and runs again what may wrap them."""
    sources = []
    for piece in dropwhile(lambda piece: piece not in touched, parts):
        text = edited.text if piece is edited.piece else piece.source
        is_method = exercise.method_of and piece.name and piece not in answers.pieces
        if not is_method:
            sources.append(text)
        elif piece in touched:
            attach = f"{exercise.method_of}.{piece.name} = vars(_Edited)[{piece.name!r}]"
            sources.append(f"class _Edited:\n{textwrap.indent(text, ' ')}\n{attach}")
        if piece.name == exercise.name and exercise.method_of and not is_method:
            sources.append(f"{exercise.method_of}.{piece.name} = {piece.name}")
    return "\n".join(sources)


def _edited(runner: Runner, source: str, exercise: str, seconds: float) -> Subject:
    ask = runner.asker(seconds)
    runs = ask(wire.run_request(source)).keys() <= {"restored"}
    return Subject(exercise, ask if runs else lambda _: {"unloaded": "exception"})


def _effort(runner: Runner) -> int:
    """Since it was last asked."""
    reply = runner.asker(1)(wire.encode(["effort", {}])) if runner.worker else {}
    return int(reply.get("value", 0))


def _as_edit(candidate: Candidate) -> Edit:
    """The lines that changed. Their indentation is kept only if it is what changed."""
    old, new = candidate.piece.text.split("\n"), candidate.text.split("\n")
    changed = [n for n, (a, b) in enumerate(zip(old, new, strict=True)) if a != b]
    before, after = ("\n".join(lines[n] for n in changed) for lines in (old, new))
    if before.split() != after.split():
        before, after = (re.sub(r"(?m)^\s+", "", text) for text in (before, after))
    after = "" if after == "pass" else after
    return Edit(candidate.piece.cell, candidate.piece.line + changed[0], before, after)
