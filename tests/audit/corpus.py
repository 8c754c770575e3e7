"""How the grader and the self-check do on each labelled answer."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from autograder.judge.cached_key import PUBLIC_SEED
from autograder.model.course import load_course
from autograder.model.results import ExerciseResult
from tests.corpus import ANSWERS, Answer, submission

from .trial import in_parallel, judge_source, report, with_dependants

LEAST_NAMED = 0.95


@dataclass
class Outcome:
    answer: Answer
    graded: ExerciseResult
    self_checked: ExerciseResult
    harmed: list[str]  # other exercises that lost points

    @property
    def named(self):
        """Saying only that the code raised names nothing."""
        return None if self.graded.mistake == "exception" else self.graded.mistake


def try_answer(nursery, keys, answer):
    source, name = submission(answer), answer.exercise
    results = judge_source(nursery, keys[0], source, with_dependants(source, [name]))
    public = judge_source(nursery, keys[1], source, [name], public=True)
    harmed = [other for other, r in results.items() if other != name and r.points != r.max]
    return Outcome(answer, results[name], public[name], harmed)


def full(result):
    return result.points == result.max


def accepted_names():
    """For each wrong answer, the mistake ids that describe it truly. No name is never wrong."""
    names = defaultdict(lambda: {None})
    for line in Path(__file__).with_name("names.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            answer, *mistakes = line.split()
            names[answer].update(mistakes)
    return names


def audit(answers=ANSWERS):
    outcomes = in_parallel(try_answer, answers, [load_course().seed, PUBLIC_SEED])
    right = [o for o in outcomes if o.answer.right]
    wrong = [o for o in outcomes if not o.answer.right]
    names = accepted_names()
    named = [o for o in wrong if o.answer.id in names]

    def line(title, among, is_miss):
        misses = [o for o in among if is_miss(o)]
        return report(title, [f"{o.answer.id} ({o.graded.mistake})" for o in misses], among)

    def adds_up(result):
        earned = result.held_points if result.held else result.points or 0
        return earned + sum(d.points for d in result.deductions) == result.max and not earned % 0.25

    misses = [
        line("Right answers that lose a point", right, lambda o: not full(o.graded)),
        line("Wrong answers with full marks", wrong, lambda o: full(o.graded)),
        line("Faults of the grader", outcomes, lambda o: o.graded.fault or o.self_checked.fault),
        line("Answers that harm another exercise", outcomes, lambda o: o.harmed),
        line("Deductions that do not add up", outcomes, lambda o: not adds_up(o.graded)),
        line("Mistakes named wrongly", named, lambda o: o.named not in names[o.answer.id]),
        line("Right answers that the self-check flags", right, lambda o: not full(o.self_checked)),
        line("Wrong answers that the self-check passes", wrong, lambda o: full(o.self_checked)),
        line(
            "Self-checks above the mark", wrong, lambda o: points(o.self_checked) > points(o.graded)
        ),
    ]
    unnamed = line("Mistakes left unnamed", named, lambda o: o.named is None)
    return any(misses) | (unnamed > (1 - LEAST_NAMED) * len(named)) | audit_bands(wrong)


def points(result):
    return result.points or result.held_points or 0


BANDS = {
    "detail": (0.75, 0.95),
    "slip": (0.5, 0.75),
    "missed_point": (0.1, 0.45),
    "nothing": (0, 0),
}


def in_band(outcome):
    """Separate mistakes each cost their own price, down to 0."""
    bands = [BANDS[kind] for kind in outcome.answer.kinds]
    low, high = (max(1 - sum(1 - band[end] for band in bands), 0) for end in (0, 1))
    return low - 1e-9 <= points(outcome.graded) / outcome.graded.max <= high + 1e-9


def audit_bands(wrong):
    labelled = [o for o in wrong if o.answer.kinds]
    odd = [o for o in labelled if f"{o.answer.exercise}-odd_" in o.answer.id]
    empty = [o for o in labelled if o.answer.kinds == ("nothing",)]

    def line(title, among, is_miss):
        def shown(o):
            found = [(d.mistake, d.kind) for d in o.graded.deductions]
            return f"{o.answer.id} {o.answer.kinds}: {o.graded.points}/{o.graded.max} {found}"

        return report(title, [shown(o) for o in among if is_miss(o)], among)

    outside = line("Wrong answers outside their band", labelled, lambda o: not in_band(o))
    halved = line("Odd slips under half", odd, lambda o: points(o.graded) < o.graded.max / 2)
    earning = line("Stubs and nonsense that earn points", empty, lambda o: points(o.graded))
    return outside > 0.1 * len(labelled) or halved > 0.2 * len(odd) or earning > 0
