"""How the grader and the self-check do on each labelled answer."""

from dataclasses import dataclass

from autograder.course import load_course
from autograder.results import ExerciseResult
from autograder.selfcheck.kit import PUBLIC_SEED
from tests.corpus import Answer, submission

from .trial import in_parallel, judge_source, with_dependants


@dataclass
class Outcome:
    answer: Answer
    graded: ExerciseResult
    self_checked: ExerciseResult
    harmed: list[str]  # other exercises that lost points


def try_answer(nursery, keys, answer):
    source, name = submission(answer), answer.exercise
    results = judge_source(nursery, keys[0], source, with_dependants(source, [name]))
    public = judge_source(nursery, keys[1], source, [name], carry=False)
    harmed = [other for other, r in results.items() if other != name and r.points != r.max]
    return Outcome(answer, results[name], public[name], harmed)


def try_answers(answers, seed=None):
    return in_parallel(try_answer, answers, [seed or load_course().seed, PUBLIC_SEED])


def full(result):
    return result.points == result.max
