"""`autograder grade`: grade what changed, bring the marks and pages up to date, and report."""

import statistics
import sys
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path

from tqdm import tqdm

from .judge.cached_key import fingerprints
from .marks import Marks, sync
from .marks.adjustments import read_adjustments
from .marks.cases import SET_ASIDE
from .marks.final import works_to_mark
from .marks.moves import apply_prices, moves, who
from .marks.store import Store
from .marks.submitted import folder_of, keep
from .model import folders
from .model.course import Course
from .model.errors import Refusal
from .model.results import GRADER_FAULT, Result
from .model.store import locked, read_results, save_result
from .publish import StaffFiles, publish
from .publish.similar.search import search_class
from .publish.staff import PAIRS, SIMILAR
from .read.intake import Submission, find_submissions
from .sandbox.workers import Nursery

# Statuses whose cause may be gone although the submission looks the same.
WORTH_RETRYING = (GRADER_FAULT, "damaged_archive", "unreadable", "unreadable_file")
LISTED = 15  # lines of each kind in the summary; the report has them all


def grade(
    path: Path | None,
    out: Path,
    course: Course,
    only: str | None = None,
    language: str | None = None,
    unconfined: bool = False,
    earlier: Sequence[Path] = (),
) -> tuple[list[str], list[str]]:
    """Returns the summary's lines, and why any row of adjustments.csv is refused.

    `only` replays one student, changed or not. With no `path`, each student is taken from where
    they were last graded. `earlier` are earlier years' output folders, in which to look for copies.
    """
    for folder in earlier:
        if not folders.holds_results(folder) or folder.resolve() == out.resolve():
            raise Refusal(f"{folder} is not the output folder of an earlier class.")
    read_adjustments(out)  # refused now, if at all, and not after the grading
    submissions, sources, notes = _find(path, out, course)
    if only is not None:
        submissions = [s for s in submissions if only in (s.student, s.name)]
        if not submissions:
            raise Refusal(f"{path or 'The class'} holds no student called {only}.")

    with locked(out):
        results = read_results(out)
        if not Store.read(out).exists:  # made first, so that its absence later means a loss
            notes += sync(out, course, results)
        folders.remember_course(out, course.id)
        folders.remember_sources(out, {s.student: sources[s.student] for s in submissions})
        folders.remember_earlier_years(out, earlier)
        grader = fingerprints(course)
        basis = {s.student: s.fingerprints() | grader for s in submissions}
        changed = {}
        for submission in submissions:
            if old := results.get(submission.student):
                submission.numbering = old.numbering or list(old.written)
            if (
                only
                or not old
                or old.status in WORTH_RETRYING
                or old.fingerprints != basis[old.student]
            ):
                changed[submission.student] = submission
                continue
            if _label(old, submission):
                save_result(out, old)
            if not folder_of(out, old.student).exists():
                keep(out, submission)

        moved = apply_prices(out, course, [r for s, r in results.items() if s not in changed])
        private = [*set(sources.values()), out]
        with closing(_results(list(changed.values()), course, unconfined, private)) as graded:
            for result in graded:
                result.fingerprints = basis[result.student]
                _label(result, changed[result.student])
                keep(out, changed[result.student])
                save_result(out, result)
                moved += moves(results.get(result.student, result), result)
                results[result.student] = result
        notes += sync(out, course, results)
        notes += search_class(out, results.values(), course)
        files = publish(out, course, language)

    counts = f"{len(changed)} graded, {len(submissions) - len(changed)} unchanged"
    if kept := len(results) - len(submissions):
        counts += f", {kept} kept from earlier runs"
    lines = [
        f"{counts}.",
        *_section("Marks that moved", sorted(moved), None),
        *dict.fromkeys(notes),
        *_cases(files),
        *_summary(works_to_mark(files.grades), course, out),
    ]
    return lines, files.cases.refused


def _find(
    path: Path | None, out: Path, course: Course
) -> tuple[list[Submission], dict[str, Path], list[str]]:
    """The submissions, where each comes from, and a note for each source that is gone."""
    remembered = {} if path else folders.sources(out)
    paths = [path] if path else list(dict.fromkeys(remembered.values()))
    gone = [] if path else [source for source in paths if not source.exists()]
    if gone == paths:
        raise Refusal(f"{gone[0]} is no longer there: name the class in SUBMISSIONS.")
    found, sources = {}, {}
    for source in (source for source in paths if source not in gone):
        if source.is_dir() and out.resolve().is_relative_to(source.resolve()):
            raise Refusal(f"The output folder {out} must lie outside {source}.")
        for submission in find_submissions(source, course.limits):
            if remembered.get(submission.student, source) == source:
                found[submission.student], sources[submission.student] = submission, source
    notes = [f"{source} is no longer there: its students were left as they are." for source in gone]
    return list(found.values()), sources, notes


def _results(
    submissions: list[Submission], course: Course, unconfined: bool, private: list[Path]
) -> Generator[Result, None, None]:
    if not submissions:
        return
    with Nursery(course, unconfined) as nursery:
        from .batch import grade_all  # slow to import, and the nursery starts meanwhile

        with closing(grade_all(submissions, course, nursery, private)) as results:
            interval = 0.2 if sys.stderr.isatty() else 10
            yield from tqdm(
                results, "Grading", len(submissions), unit=" students", mininterval=interval
            )


def _label(result: Result, submission: Submission) -> bool:
    """Copy what the download says of a student, which can change while their files do not."""
    before = (result.name, result.lms, result.attention)
    result.name, result.lms = submission.name, submission.lms
    result.attention = list(dict.fromkeys(submission.attention + result.attention))
    return before != (result.name, result.lms, result.attention)


def _cases(files: StaffFiles) -> list[str]:
    lines = [
        f"{name!r} has no submission: `make export` will look for that partner in the worksheet."
        for name in files.cases.on_trust
    ]
    lines += _section(SET_ASIDE, files.cases.fuller_but_unmarked, None)
    if files.proposals:
        where = f"copy the rows of {files.out / PAIRS} to adjustments.csv"
        lines.append(f"Pairs proposed: {len(files.proposals)}. To confirm them, {where}.")
    if files.copies:
        lines.append(
            f"Possible copies: {len(files.copies)}, in {files.out / SIMILAR} and the report."
        )
    if (files.course.late_penalty or files.course.late_per_day) and not files.cases.roster:
        lines.append("Late penalties are complete once `make export` has read the LMS's worksheet.")
    return lines


def _summary(everyone: dict[str, Marks], course: Course, out: Path) -> list[str]:
    most = course.max_points - sum(course.written.values())
    code = [[marks.points[name] for name in course.exercises] for marks in everyone.values()]
    totals = [sum(filter(None, points)) for points in code if None not in points]
    lines = []
    if totals:
        lines.append(
            f"Code, out of {most:g}: median {statistics.median(totals):g},"
            f" lowest {min(totals):g}, highest {max(totals):g}."
        )
    concerns = [
        f"{who(marks.result)}: {concern}"
        for marks in everyone.values()
        for concern in [
            *marks.warnings,
            *(
                f"{name} is {o.waits}"
                for name, o in marks.answers.items()
                if o.waits and o.answer.held
            ),
        ]
    ]
    lines += _section("Needs a look", concerns, LISTED)
    if pending := sum(len(marks.pending) for marks in everyone.values()):
        lines.append(f"Written answers that wait for `make mark` or `make split`: {pending}.")
    if offered := sum(o.is_offered for m in everyone.values() for o in m.answers.values()):
        lines.append(f"Attempts that a marker may raise: {offered}. Their marks stand meanwhile.")
    return [
        *lines,
        f"Grades:   {out / 'grades.csv'}",
        f"Report:   {out / 'report.html'}",
        f"Feedback: {out / 'feedback'}",
    ]


def _section(title: str, items: list[str], most: int | None) -> list[str]:
    shown = items[:most]
    rest = [f"and {len(items) - len(shown)} more, in the report"] if shown != items else []
    return [f"{title}:", *(f"  {item}" for item in shown + rest)] if items else []
