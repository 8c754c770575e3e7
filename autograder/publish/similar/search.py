"""Search a class for copies."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from ...model.course import Course
from ...model.folders import earlier_years, holds_results
from ...model.results import Result
from ...model.store import read_results
from .compare import compare
from .copies import Copy, save_copies
from .works import Work, model_works


def search_class(out: Path, results: Iterable[Result], course: Course) -> list[str]:
    """Save the copies in `out`, and return a note for each earlier year's folder that is gone."""
    folders = earlier_years(out)
    found = [folder for folder in folders if holds_results(folder)]
    names = [folder.name for folder in found]
    years = {
        f.name if names.count(f.name) == 1 else str(f): read_results(f).values() for f in found
    }
    save_copies(out, find_copies(results, course, years))
    return [
        f"{f} is no longer there: no copies were sought in it." for f in folders if f not in found
    ]


def find_copies(
    results: Iterable[Result], course: Course, earlier: Mapping[str, Iterable[Result]] | None = None
) -> list[Copy]:
    """The most alike first. `earlier` holds earlier years' results, by the name of their folder."""
    # Sorted, or a pair's order would depend on which student was graded first.
    works = [Work.of(result) for result in sorted(results, key=lambda result: result.student)]
    past = [Work.of(result, folder) for folder, year in (earlier or {}).items() for result in year]
    students = {work.id for work in works}
    copies: dict[tuple[str, str], Copy] = {}
    for student, other, shared in compare(works + past, model_works(course), course):
        if student.id in students:  # once, even if it is like the model in both languages
            copies.setdefault((student.id, other.id), Copy(student, other, shared))
    return list(copies.values())
