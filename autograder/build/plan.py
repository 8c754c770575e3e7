"""Which of the lesson's cells a course keeps: those whose exercises it has, and their text."""

import ast
import re
import symtable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from ..model.course import Course
from ..model.errors import Refusal
from .reference import answers_needed, looks_like_marker
from .sections import LESSON, Sections
from .templates import holds, render

IMPORTS = "imports"  # the piece of the set-up that answers may rely on, and the top of the stubs
_DIVIDER = re.compile(r"(setup|code|text|exercise|question) (\w+)(?: if (.+))?")
_OPTIONAL_LINE = re.compile(r"^(.*\S)  # if (.+)\n", re.MULTILINE)


@dataclass(frozen=True)
class Step:
    """What a `# %%` line of cells.py stands for."""

    kind: str
    name: str
    condition: str
    code: str


@dataclass(frozen=True)
class Plan:
    course: Course
    steps: list[Step]  # those that the course keeps
    # For each exercise and step of the lesson: False if the course lacks it. Otherwise True, or
    # for a part or a question, its number.
    has: dict[str, int]

    def of_kind(self, kind: str) -> list[Step]:
        return [step for step in self.steps if step.kind == kind]


def plan_lesson(course: Course) -> Plan:
    steps, needs = _read_steps(), answers_needed()
    _refuse_missing_answers(course, needs)
    has: dict[str, Any] = dict.fromkeys(needs, False)
    has |= {step.name: False for step in steps if step.kind == "exercise"}
    for name, exercise in course.exercises.items():
        has[name] = has[exercise.method_of or name] = True
    answers = set(has)
    steps = [replace(step, code=_fill(step, course, has)) for step in steps]
    helpers = [step for step in steps if step.kind == "setup"]

    # Code is settled first, since the conditions of the text name it.
    called: set[str] = set()
    for step in steps:
        if step.kind == "code":
            reads = _reads_through(step, helpers)
            has[step.name] = all(has[name] for name in reads & answers) and _holds(step, has)
            called |= reads if has[step.name] else set()
    for step in helpers:  # their only condition is "if used"
        has[step.name] = not step.condition or bool(_binds(step.code) & called)
    for step in steps:
        if step.kind == "question":
            has[step.name] = step.name in course.written and course.question_number(step.name)
            if has[step.name] and not _holds(step, has):
                raise Refusal(
                    f"{step.name} is about {step.condition}, which this course cannot run:"
                    f" delete its line from {course.id}.toml."
                )
    parts = 0
    for step in steps:
        if step.kind == "text":
            has[step.name] = _holds(step, has)
            if has[step.name] and step.name.startswith("part_"):
                has[step.name] = parts = parts + 1

    plan = Plan(course, [step for step in steps if has[step.name]], has)
    _refuse_unplaced(plan)
    _refuse_borrowed_names(plan, steps)
    return plan


def _read_steps() -> list[Step]:
    sections, steps = Sections.read(LESSON / "cells.py", "# %% (.+)"), []
    for divider, code in sections.items():
        if any(map(looks_like_marker, code.splitlines())):
            raise Refusal(f"{sections.origin}, {divider}: solution markers belong in reference.py.")
        match = _DIVIDER.fullmatch(divider)
        if not match or bool(code) != (match[1] in ("setup", "code")):
            raise Refusal(f"{sections.origin}: cannot make a cell of '# %% {divider}'.")
        steps.append(Step(match[1], match[2], match[3] or "", code))
    return steps


def _fill(step: Step, course: Course, has: dict[str, Any]) -> str:
    template = _OPTIONAL_LINE.sub(r"<% if \2 %>\1\n<% endif %>", step.code + "\n")
    return render(template, {**has, "course": course}, _place(step)).strip()


def _holds(step: Step, has: dict[str, Any]) -> bool:
    return not step.condition or holds(step.condition, has, _place(step))


def _place(step: Step) -> str:
    return f"{LESSON / 'cells.py'}, {step.name}"


def _reads_through(step: Step, helpers: list[Step]) -> set[str]:
    """The global names that a cell reads, itself or through the helpers of the set-up."""
    reads = set(_reads(step.code))
    for helper in reversed(helpers):  # a helper calls only those above it
        if _binds(helper.code) & reads:
            reads |= _reads(helper.code)
    return reads


@cache
def _reads(code: str) -> frozenset[str]:
    """The global names that `code` reads, and the exercises that its decorators name."""
    names, tables = set(), [symtable.symtable(code, "cells.py", "exec")]
    for table in tables:
        names |= {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
        tables += table.get_children()
    for node in ast.parse(code).body:
        for decorator in getattr(node, "decorator_list", []):
            arguments = getattr(decorator, "args", [])
            names |= {str(a.value) for a in arguments if isinstance(a, ast.Constant)}
    return frozenset(names)


def _binds(code: str) -> set[str]:
    symbols = symtable.symtable(code, "cells.py", "exec").get_symbols()
    return {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}


def _refuse_missing_answers(course: Course, needs: dict[str, set[str]]) -> None:
    faults = [
        f"{name} is built on {other}, which must come before it in {course.id}.toml:"
        f" put {other} back, or delete both."
        for position, name in enumerate(course.exercises)
        for other in sorted(needs.get(name, set()) - set(list(course.exercises)[:position]))
    ]
    if faults:
        raise Refusal("\n".join(faults))


def _refuse_unplaced(plan: Plan) -> None:
    course = plan.course
    cells = [step.name for step in plan.of_kind("exercise")]
    owners = [exercise.method_of or name for name, exercise in course.exercises.items()]
    questions = [step.name for step in plan.of_kind("question")]
    for placed, listed in ((cells, list(dict.fromkeys(owners))), (questions, list(course.written))):
        if missing := [name for name in listed if name not in placed]:
            raise Refusal(f"{LESSON / 'cells.py'} has no place for {', '.join(missing)}.")
        if placed != listed:
            raise Refusal(f"{course.id}.toml must keep the lesson's order: {', '.join(placed)}.")


def _refuse_borrowed_names(plan: Plan, lesson: list[Step]) -> None:
    """A given cell relies on the set-up and the answers alone, so cells run in any order."""
    owners = {name: s.name for s in lesson if s.kind == "code" for name in _binds(s.code)}
    for step in plan.of_kind("code"):
        for name in sorted((_reads(step.code) - _binds(step.code)) & owners.keys()):
            raise Refusal(f"{_place(step)} uses {name} of {owners[name]}: move it to the set-up.")
