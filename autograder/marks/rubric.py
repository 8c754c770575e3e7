"""Each question's rubric: the course's file, as markers have since changed it."""

import tomllib
from dataclasses import dataclass
from functools import cache

from pydantic import TypeAdapter, ValidationError

from ..model.course import SOLUTION, Course
from ..model.errors import Refusal
from .decisions import CLASS, Criterion, Standing, distinct

PATH = SOLUTION / "lesson" / "rubric.toml"


@dataclass
class Rubric:
    items: dict[str, Criterion]
    disputed: set[str]  # changed in two ways, so that no mark that ticks one is known

    def share(self, ticks: list[str]) -> float | None:
        if any(tick in self.disputed or tick not in self.items for tick in ticks):
            return None
        return min(max(sum(self.items[tick].share for tick in set(ticks)), 0), 1)

    @property
    def expected(self) -> list[str]:
        """The first items that make full marks. Later ones are alternatives or penalties."""
        found, total = [], 0.0
        for name, item in self.items.items():
            if item.share > 0 and round(total, 6) < 1:
                found.append(name)
                total += item.share
        return found


@cache
def course_rubrics() -> dict[str, dict[str, Criterion]]:
    try:
        tables = tomllib.loads(PATH.read_text(encoding="utf-8-sig")) if PATH.exists() else {}
        return TypeAdapter(dict[str, dict[str, Criterion]]).validate_python(tables)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise Refusal(f"{PATH}: {'.'.join(map(str, error['loc']))}: {error['msg']}.") from None
    except ValueError as error:
        raise Refusal(f"{PATH} is not valid TOML in UTF-8: {error}.") from None


def rubrics(course: Course, standing: Standing) -> dict[str, Rubric]:
    found = {}
    for question in course.written:
        rubric = found[question] = Rubric(dict(course_rubrics().get(question, {})), set())
        changes = standing.on(CLASS, question, "rubric")
        for name in sorted({change.version for change in changes}):  # new ids sort by age
            first, *others = distinct(change for change in changes if change.version == name)
            rubric.items[name] = Criterion(**first)
            if others:
                rubric.disputed.add(name)
    return found
