"""Whatever an answer returns, and however rarely, it gets a mark and not a fault of the grader."""

import pytest

from autograder.model.course import load_course
from tests.synthetic import overriding

SPOILER = """
import functools, random
ODD = [
    None, "text", {{}}, [], [[1], [1, 2]], object(), 1j, np.nan, np.inf, 1e308, True, [None],
    np.zeros(0), np.zeros((2, 0)), np.zeros((2, 2, 2)), np.full(6, np.nan), np.zeros(10**5),
]
luck, depth = random.Random({seed}), [0]

def spoil(value):
    if luck.random() > {rate}:
        return value
    try:
        array = np.array(value, float)
        near = [array[None], array.T, array * np.nan, array.ravel()[1:], array + 1]
        return luck.choice(ODD + near * 3)
    except Exception:
        return luck.choice(ODD)

def spoilt(right):
    @functools.wraps(right)
    def answer(*args, **kwargs):
        depth[0] += 1
        try:
            value = right(*args, **kwargs)
        finally:
            depth[0] -= 1
        if depth[0]:
            return value
        if right.__name__ == "fit":
            for name in ("f0", "models", "train_losses", "learning_rate", "base_learner"):
                if luck.random() < 0.4:
                    setattr(value, name, spoil(getattr(value, name)))
            return value
        if right.__name__ == "make_objective":
            return lambda y, f: spoil(tuple(map(spoil, value(y, f))))
        return spoil(list(value) if right.__name__ == "staged_predict" else value)
    return answer
"""


@pytest.mark.parametrize(("seed", "rate"), [(0, 1), (1, 0.5), (2, 0.2), (3, 0.1)])
def test_odd_results_are_the_students_fault(judge, seed, rate):
    source = SPOILER.format(seed=seed, rate=rate)
    for exercise in load_course().exercises.values():
        name = ".".join(filter(None, [exercise.method_of, exercise.name]))
        source += f"{name} = spoilt({name})\n"
    results = judge(overriding(source), public=True)
    assert [result.fault for result in results.values() if result.points is None] == []
    assert sum(result.points < result.max for result in results.values()) > 10
