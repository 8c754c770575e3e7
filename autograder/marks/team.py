"""Split the unread work into one file for each marker, and take their marks back in."""

import base64
import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from ..model.course import Course
from ..model.errors import Refusal
from ..model.results import Result
from ..model.store import file_stem, write_file
from . import submitted
from .answers import Answer
from .decisions import CLASS, Incoming
from .outcome import DISAGREE, Outcome
from .page import answer_card, page_data, page_html, student_data
from .store import Store
from .totals import class_marks

CODE = "code"  # all the exercises together count as one more question
FILES_MB = 12  # of submitted files in one share, so that it still goes by e-mail

Pile = list[Answer]  # identical answers, which go to one marker


class Returned(BaseModel):
    format: Literal[1]
    of_class: str = Field(alias="class")
    decisions: list[Incoming]


def split(
    course: Course, results: dict[str, Result], store: Store, markers: str, by: str
) -> list[str]:
    """Write OUT/team/NAME.html for each marker, and return what to print."""
    names = _names(markers)
    piles: dict[tuple[str, str], Pile] = defaultdict(list)
    for marks in class_marks(course, results, store).values():
        for answer in (o.answer for o in marks.answers.values() if _is_unread(o)):
            piles[answer.item, answer.twin or answer.student].append(answer)
    if not piles:
        raise Refusal("No answer is left to read.")
    shares = (_by_question if by == "question" else _by_students)(list(piles.values()), len(names))
    lines = [
        _write_share(course, results, store, *pair) for pair in zip(names, shares, strict=True)
    ]
    return [*lines, "Send each marker their file, then run `make collect` on those they send back."]


def _names(markers: str) -> list[str]:
    parts = re.split("[,;]", markers) if re.search("[,;]", markers) else markers.split()
    names = [name.strip() for name in parts if name.strip()]
    if not names:
        raise Refusal('Name the markers: make split MARKERS="Ana, Ben"')
    if len({name.casefold() for name in names}) < len(names):
        raise Refusal("Two markers have the same name.")
    return names


def _is_unread(outcome: Outcome) -> bool:
    """A disagreement, and an exercise that may be graded again, stay with `make mark`."""
    if outcome.waits and outcome.waits != DISAGREE and not outcome.mark:
        return outcome.answer.is_written or bool(outcome.answer.held)
    return outcome.is_offered


def _by_question(piles: list[Pile], markers: int) -> list[list[Pile]]:
    """A question is cut only for markers who would have none. Code evens out the shares."""
    questions: dict[str, list[Pile]] = defaultdict(list)
    for pile in piles:
        questions[pile[0].item if pile[0].is_written else CODE].append(pile)
    code = sorted(questions.pop(CODE, []), key=lambda pile: (pile[0].item, pile[0].offered))
    questions = dict(sorted(questions.items())) or {CODE: code}
    readers = dict.fromkeys(questions, 1)
    for _ in range(markers - len(questions)):
        readers[max(readers, key=lambda name: len(questions[name]) / readers[name])] += 1
    parts = [part for name, found in questions.items() for part in _cut(found, readers[name])]
    if CODE not in questions:
        exercises = dict.fromkeys(pile[0].item for pile in code)
        parts += [[pile for pile in code if pile[0].item == name] for name in exercises]
    shares: list[list[Pile]] = [[] for _ in range(markers)]
    for part in parts:
        min(shares, key=len).extend(part)
    return shares


def _by_students(piles: list[Pile], markers: int) -> list[list[Pile]]:
    shares: list[list[Pile]] = [[] for _ in range(markers)]
    students: dict[str, list[Pile]] = defaultdict(list)
    for pile in piles:
        students[pile[0].student].append(pile)
    for found in students.values():
        min(shares, key=len).extend(found)
    return shares


def _cut(piles: list[Pile], parts: int) -> list[list[Pile]]:
    return [piles[n * len(piles) // parts : (n + 1) * len(piles) // parts] for n in range(parts)]


def _write_share(
    course: Course, results: dict[str, Result], store: Store, marker: str, piles: list[Pile]
) -> str:
    answers = [answer for pile in piles for answer in pile]
    if not answers:
        return f"{marker}: nothing is left to give."
    needed = sorted({answer.student for answer in answers if answer.unsure or answer.held})
    files = _packed(store.out, [results[student] for student in needed])
    keys = {(a.student, a.item) for a in answers} | {(CLASS, a.item) for a in answers}
    data = page_data(
        course,
        store,
        [answer_card(answer, results[answer.student], store) for answer in answers],
        [student_data(results[s], files.get(s, [])) for s in sorted({a.student for a in answers})],
    )
    decisions = [d.model_dump() for d in store.decisions if (d.student, d.item) in keys]
    path = store.out / "team" / f"{file_stem(marker)}.html"
    write_file(path, page_html(data | {"decisions": decisions, "marker": marker, "served": False}))
    items = ", ".join(sorted({a.item if a.is_written else CODE for a in answers}))
    line = f"{marker}: {len(piles)} to read ({items}) in {path}"
    if too_large := [student for student in needed if student not in files]:
        line += f"; send too the folders of {', '.join(too_large)} in {store.out / 'submitted'}"
    return line


def _packed(out: Path, results: list[Result]) -> dict[str, list[tuple[str, str]]]:
    """The files of as many of these students as fit, as addresses that only download."""
    packed, room = {}, FILES_MB << 20
    for result in results:
        files = submitted.files_of(out, result)
        if (size := sum(path.stat().st_size for path in files.values())) <= room:
            room -= size
            packed[result.student] = [(name, _data_address(path)) for name, path in files.items()]
    return packed


def _data_address(path: Path) -> str:
    return f"data:application/octet-stream;base64,{base64.b64encode(path.read_bytes()).decode()}"


def collect(
    course: Course, results: dict[str, Result], store: Store, paths: list[Path]
) -> tuple[list[str], list[str]]:
    """Take in these files, and those in these folders. Returns what to print, then the refusals."""
    files = [f for p in paths for f in (sorted(p.glob("[!.]*.json")) if p.is_dir() else [p])]
    if not files:
        raise Refusal(f"There is no .json file in {', '.join(map(str, paths))}: name one in FILES.")
    lines, refused, taken = [], [], set()
    for path in files:
        try:
            decisions = _read_returned(path, store)
        except Refusal as refusal:
            refused.append(f"{path} {refusal}")
            continue
        lines.append(f"{path}: {len(store.save(decisions))} new changes, of {len(decisions)}.")
        taken |= {decision.id for decision in decisions}
    everyone = class_marks(course, results, store).values()
    outcomes = [outcome for marks in everyone for outcome in marks.answers.values()]
    undecided = [
        f"  {outcome.answer.student}: {outcome.answer.item}: {why}"
        for outcome in outcomes
        if (why := _to_decide(outcome, taken))
    ]
    if undecided:
        lines += [f"To decide in `make mark` ({len(undecided)}):", *undecided]
    return [*lines, f"Answers still to read: {sum(map(_is_unread, outcomes))}."], refused


def _to_decide(outcome: Outcome, taken: set[str]) -> str:
    if outcome.waits == DISAGREE or (outcome.waits and outcome.mark):
        return outcome.waits
    stale = [*outcome.set_aside, outcome.mark] if outcome.to_review else outcome.set_aside
    return "changed since it was marked" if any(d and d.id in taken for d in stale) else ""


def _read_returned(path: Path, store: Store) -> list[Incoming]:
    try:
        returned = Returned.model_validate(json.loads(path.read_bytes()))
    except OSError as error:
        raise Refusal(f"cannot be read: {error.strerror}.") from None
    except ValidationError as invalid:
        first = invalid.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise Refusal(f"is not as the marking page saves it ({where}: {first['msg']}).") from None
    except (ValueError, RecursionError):
        raise Refusal("is not a whole file from the page's button “Save my marks”.") from None
    if returned.of_class != store.settings["class"]:
        raise Refusal(f"holds marks for another output folder than {store.out}.")
    return returned.decisions
