"""No verdict rests on a lucky draw. `corpus` tries two seeds, and these make five."""

from tests.corpus import ANSWERS, submission

from .trial import in_parallel, judge_source, report

SEEDS = (1, 20270102, 987654321987)


def passes(nursery, keys, answer):
    """Under each key, whether it gets full marks."""
    source, name = submission(answer), answer.exercise
    results = [judge_source(nursery, key, source, [name], public=True)[name] for key in keys]
    return [result.points == result.max for result in results]


def audit():
    verdicts = zip(ANSWERS, in_parallel(passes, ANSWERS, SEEDS), strict=True)
    misses = [f"{a.id} {passed}" for a, passed in verdicts if set(passed) != {a.right}]
    return report(f"Answers misjudged under one of {len(SEEDS)} more seeds", misses, ANSWERS)
