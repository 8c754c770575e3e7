"""How the grader and the self-check do on each labelled answer."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from autograder.judge.cached_key import PUBLIC_SEED
from autograder.model.course import load_course
from autograder.model.results import ExerciseResult
from tests.corpus import Answer, submission

from .trial import in_parallel, judge_source, with_dependants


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


def try_answers(answers, seed=None):
    return in_parallel(try_answer, answers, [seed or load_course().seed, PUBLIC_SEED])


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
