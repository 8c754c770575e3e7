"""Which pairs are listed as possible copies."""

import random
import re
from dataclasses import replace

import pytest

from autograder.model.course import SOLUTION
from autograder.model.results import Diagnosis, Result, WrittenAnswer
from autograder.publish.similar.search import find_copies
from autograder.publish.similar.works import MODEL, model_works
from tests.corpus import ANSWERS

from .synthetic_class import (
    COURSE,
    MODEL_CODE,
    PROSE,
    copied,
    independent,
    planted_class,
    renamed,
    reworded,
    without_comments,
)

RNG = random.Random(0)


def listed(results, **options):
    copies = find_copies(results, COURSE, **options)
    return {(copy.student.id, copy.other.id): copy for copy in copies}


def with_code(result, code):
    exercises = {n: replace(e, code=code(n), mistake=None) for n, e in result.exercises.items()}
    return replace(result, exercises=exercises)


def small_class():
    return [independent(number) for number in range(10)]


# In the second, three answers of two independent students are just alike.
@pytest.mark.parametrize("first", [100_000, 205_000])
def test_in_a_class_of_300_every_planted_copy_is_listed_and_no_other_pair(first):
    results, planted = planted_class(first)
    assert len(planted) == 26
    assert set(map(frozenset, listed(results.values()))) == set(planted)


@pytest.mark.parametrize("size", [2, 10])
def test_identical_notebooks_are_listed_with_what_they_share(size):
    people = small_class()[:size]
    people[0].exercises["fit"].mistake = "odd"
    people[0].exercises["fit"].diagnosis = Diagnosis("odd", {}, {}, got="[1.5]")
    people[1] = copied(people[0], people[1], disguised=False)
    [(pair, copy)] = listed(people).items()
    assert pair == ("s0", "s1")
    assert copy.evidence.startswith("Every answer identical. Text of q")
    assert "Code of" in copy.evidence and "Mistake in fit (odd)" in copy.evidence


def test_the_model_solution_is_listed_with_its_comments_or_renamed_or_reworded():
    people = small_class()
    people[0] = with_code(people[0], lambda name: MODEL_CODE[name])
    people[1] = with_code(people[1], lambda name: renamed(MODEL_CODE[name], RNG))
    for person, model in zip(people[2:], model_works(COURSE), strict=False):
        person.written["q2"] = WrittenAnswer(reworded(model.written["q2"], RNG))
    copies = listed(people)
    assert set(copies) == {(f"s{number}", MODEL) for number in range(4)}
    assert "Text of comments" in copies["s0", MODEL].evidence
    assert "Text of q2" in copies["s3", MODEL].evidence


def test_an_earlier_years_work_is_a_source_but_its_own_copies_are_not_listed():
    people, earlier = small_class(), [independent(number) for number in range(50, 60)]
    earlier[5] = copied(earlier[4], earlier[5])
    people[3] = copied(earlier[0], people[3])
    assert set(listed(people, earlier={"2026": earlier})) == {("s3", "2026: s50")}


def test_the_handout_blanks_and_short_answers_are_nobodys_own():
    people = small_class()
    prompt = (SOLUTION / "lesson/fr.md").read_text("utf-8").split("<!-- q2 -->")[1].split("<!--")[0]
    stub = 'def {}(y, f_hat):\n    """..."""\n    raise NotImplementedError()'.format
    for at in (0, 1):
        people[at].written = {q: WrittenAnswer(PROSE["short"][2]) for q in COURSE.written}
        people[at + 2].written["q2"] = WrittenAnswer(prompt)
        people[at + 4] = replace(with_code(people[at + 4], stub), written={})
        for exercise in people[at + 4].exercises.values():
            exercise.points = 0
        people[at + 6] = Result(f"unreadable{at}", status="unreadable")
    assert listed(people) == {}


def test_one_habit_in_every_exercise_is_not_a_copy():
    def careful(name):
        head, _, body = without_comments(MODEL_CODE[name]).rpartition('"""\n')
        lines = ["y = np.asarray(y).astype(float).ravel()", "assert len(y) > 0, y.shape[0]"]
        return head + '"""\n' + "".join(f"    {line}\n" for line in lines) + body

    people = [independent(number) for number in range(100)]
    people[:2] = [with_code(person, careful) for person in people[:2]]
    assert ("s0", "s1") not in listed(people)


def test_one_unusual_function_lists_a_pair_in_a_class_whose_code_varies():
    people = [independent(number) for number in range(60)]
    for number, person in enumerate(people):
        steps = "".join(f"    y = y.step_{number}_{k}(X)\n" for k in range(5))
        person.exercises["fit"].code = f"def fit(self, X, y):\n{steps}    return self"
    [unusual] = [answer.code for answer in ANSWERS if answer.id == "first-fit-sample_loop"]
    people[7].exercises["fit"].code = unusual
    people[8].exercises["fit"].code = renamed(unusual, RNG)
    [(pair, copy)] = listed(people).items()
    assert pair == ("s7", "s8")
    assert "fit" in copy.evidence


@pytest.mark.parametrize(
    "code", ["def f(:", "(" * 5000, "x = " + "1+" * 9000 + "1", "\0", "9" * 9999]
)
def test_code_that_python_cannot_read_stops_nothing(code):
    people = small_class()
    people[0].exercises["fit"].code = code
    assert listed(people) == {}


def test_one_reworded_answer_is_seen_in_a_small_class():
    people = small_class()
    text = " ".join(f"{a}{b}" for a in ("bri", "pal", "sou", "cou") for b in "acdfghklmnp")
    people[0].written["q1"] = WrittenAnswer(text)
    people[1].written["q1"] = WrittenAnswer(re.sub(r"\w+[cl]\b", "autre", text))
    assert set(listed(people)) == {("s0", "s1")}


def test_the_shared_words_are_marked_on_both_sides():
    people, case = [independent(number) for number in range(100)], PROSE["reworded"][0]
    for person, role in zip(people, ("source", "copy"), strict=False):
        person.written["q1"] = WrittenAnswer(case[role])
    (shared, left, right), *_ = listed(people)["s0", "s1"].side_by_side()
    assert shared.item == "q1"
    for passages, role in ((left, "source"), (right, "copy")):
        assert "".join(text for text, _ in passages) == case[role]
        marked = " ".join(text for text, is_shared in passages if is_shared)
        assert "briques de Lego" in marked and "tandis" not in marked
