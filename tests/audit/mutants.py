"""Mutants of the reference, made by cosmic-ray's operators, and whether the grader kills them."""

import ast
import textwrap
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

from autograder.model.course import SOLUTION, load_course

from .trial import in_parallel, judge_source, report

EQUIVALENT = Path(__file__).with_name("equivalent_mutants.txt")


@dataclass(frozen=True)
class Mutant:
    exercise: str
    line: str  # the mutated line
    source: str

    @property
    def id(self):
        return f"{self.exercise}: {self.line}"


def mutants():
    """Of each answer, its signature, and the given `__init__`, which counts for `fit`."""
    text = (SOLUTION / "reference.py").read_text(encoding="utf-8")
    lines = text.splitlines(keepends=True)
    operators = [kind() for kind in map(get_operator, operator_names()) if not kind.arguments()]
    owners = {name: name for name in load_course().exercises} | {"__init__": "fit"}
    found = {}
    for node in ast.walk(ast.parse(text)):
        if not isinstance(node, ast.FunctionDef) or node.name not in owners:
            continue
        start, end = node.lineno - 1, node.end_lineno
        code = textwrap.dedent("".join(lines[start:end]))
        for mutated in (m for operator in operators for m in _mutations(code, operator)):
            changed = next(b for b in mutated.splitlines() if b not in code.splitlines())
            body = textwrap.indent(mutated, " " * node.col_offset)
            source = "".join([*lines[:start], body, *lines[end:]])
            found[source] = Mutant(owners[node.name], " ".join(changed.split()), source)
    return list(found.values())


def _mutations(code, operator):
    for occurrence in count():
        mutated = mutate_code(code, operator, occurrence)
        if mutated is None:
            return
        if mutated != code:
            yield mutated


def equivalent():
    """The ids of the mutants that are right answers. The file gives the reason for each."""
    lines = EQUIVALENT.read_text(encoding="utf-8").splitlines()
    return {line for line in lines if line and not line.startswith("#")}


def survives(nursery, keys, mutant):
    result = judge_source(nursery, keys[0], mutant.source, [mutant.exercise], public=True)
    result = result[mutant.exercise]
    assert result.points is not None, f"{mutant.id}\n{result.fault}"
    return result.points == result.max


def survivors(tried):
    verdicts = in_parallel(survives, tried, [load_course().seed])
    return [mutant for mutant, survived in zip(tried, verdicts, strict=True) if survived]


def audit():
    tried = mutants()
    alive = {mutant.id for mutant in survivors(tried)}
    print(f"{'Mutants killed':<52}{len(tried) - len(alive):>4} of {len(tried)}")
    unexplained = report("Survivors not shown to be equivalent", alive - equivalent(), alive)
    return unexplained + report("Equivalent mutants killed", equivalent() - alive, equivalent())
