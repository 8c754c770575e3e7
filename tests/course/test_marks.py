"""What typical submissions earn. `make audit` measures this on the whole corpus."""

from pathlib import Path

import numpy as np
import pytest

from autograder.judge.cached_key import PUBLIC_SEED, load_key
from autograder.model.course import ASSIGNMENT, PACKAGE, PROPERTIES, load_course
from autograder.model.words import LANGUAGES
from autograder.sandbox import wire
from solution.mistakes import KNOWN
from tests.audit import corpus, mutants
from tests.corpus import ANSWERS
from tests.exercises.probe_loss import evaluate, probe_loss
from tests.synthetic import REFERENCE, lost, overriding

EXERCISES = load_course().exercises


def total(results):
    return sum(result.points for result in results.values())


def test_the_reference_earns_everything_and_the_stubs_nothing(judge):
    assert total(judge(REFERENCE)) == 90
    stubs = judge((ASSIGNMENT / "tp_boosting.py").read_text(encoding="utf-8"))
    assert total(stubs) == 0
    assert set(lost(stubs).values()) == {"not_started"}


def test_the_lectures_style_loses_only_its_start_and_what_it_leaves_out(judge):
    results = judge(Path(__file__).with_name("lecture_style.txt").read_text(encoding="utf-8"))
    right = {"squared_loss", "absolute_loss", "huber_loss", "predict_at_stage", "predict"}
    missing = dict.fromkeys(EXERCISES.keys() - right, "missing")
    assert lost(results) == missing | {"fit": "starts_from_mean"}
    assert [name for name, passed in results["fit"].properties.items() if not passed] == [
        "test_start"
    ]


@pytest.mark.parametrize(
    "constant", ["0.0", "1", "2", "3", "5", "None", "np.zeros(6)", "[]", "a[0]"]
)
def test_a_constant_earns_nothing(judge, constant):
    source = "import numpy as np\n"
    for exercise in sorted(EXERCISES.values(), key=lambda e: bool(e.method_of)):
        if exercise.name == "fit":
            source += f"class {exercise.method_of}:\n    def __init__(*a, **k): pass\n"
        indent = "    " * bool(exercise.method_of)
        source += f"{indent}def {exercise.name}(*a, **k): return {constant}\n"
    assert {name: r.points for name, r in judge(source).items() if r.points != 0} == {}


def test_every_property_has_an_example_that_the_self_check_lacks(key):
    """So a table of the self-check's outputs passes no property."""
    public = load_key(load_course(), PUBLIC_SEED)
    for name, sheet in key.sheets.items():
        known = {wire.encode(e) for p in public.sheets[name].properties for e in p.examples}
        for checked in sheet.properties:
            assert set(map(wire.encode, checked.examples)) - known, (name, checked.name)


def test_each_known_mistake_differs_from_the_reference_where_it_is_looked_for(key):
    for name, sheet in key.sheets.items():
        for mistake, values in sheet.mistakes:
            assert wire.encode(values) != wire.encode(sheet.right), (name, mistake)


def test_every_message_has_its_mistake_and_both_languages(key):
    sources = [*PROPERTIES.glob("*.py"), *PACKAGE.rglob("*.py")]
    code = "".join(path.read_text(encoding="utf-8") for path in sources)
    messages = key.messages["mistakes"]
    known = {mistake for answers in KNOWN.values() for mistake, _ in answers}
    for mistake, entry in messages.items():
        assert mistake in known or "error" in entry or f'"{mistake}"' in code, mistake
        assert all(len(entry[language]) == 2 for language in LANGUAGES), mistake


def test_an_error_points_at_the_students_own_line(judge):
    source = (
        "def helper(r):\n    return 1 / 0\n\ndef squared_loss(y, f_hat):\n    return helper(y)\n"
    )
    result = judge(source, "squared_loss")["squared_loss"]
    assert result.diagnosis.where["en"] == "line 2 (helper)"
    assert result.diagnosis.got == "ZeroDivisionError: division by zero"


def test_a_diagnosis_gives_the_simplest_failing_point_and_a_picture(judge):
    source = overriding("def log_cosh_loss(y, f_hat): return jnp.log(jnp.cosh(y - f_hat))")
    diagnosis = judge(source, "log_cosh_loss")["log_cosh_loss"].diagnosis
    assert (diagnosis.mistake, diagnosis.got) == ("overflow", "inf")
    assert diagnosis.input == "y = 1.0\nf_hat = -719.0"
    assert None in diagnosis.picture["got"]
    assert None not in diagnosis.picture["expected"]


def test_a_value_that_merely_differs_gets_no_name(judge):
    source = overriding("def leaf_weight(G, H, reg_lambda=1.0): return np.sin(G) * H")
    assert lost(judge(source, "leaf_weight")) == {"leaf_weight": None}


def test_an_answer_that_draws_at_random_gets_the_same_result_every_time(judge):
    source = overriding(
        "def leaf_weight(G, H, reg_lambda=1.0): return np.random.default_rng().random()"
    )
    assert judge(source, "leaf_weight") == judge(source, "leaf_weight")


def test_the_loss_shown_to_students_is_the_one_that_was_used():
    shown = probe_loss(1.5, -2, square=2, soft=1, lean=0.5, above=3, below=4, wave=5)
    y, f = np.array([0.0, 3.0]), np.array([1.0, -2.0])
    pasted = eval(shown["text"], {"jnp": np})
    np.testing.assert_allclose(pasted(y, f), evaluate(shown["terms"], y, f))


def test_an_error_is_shown_on_a_few_points(judge):
    source = overriding("def absolute_loss(y, f_hat): return np.abs(y - f_hat)")
    diagnosis = judge(source, "absolute_loss")["absolute_loss"].diagnosis
    assert diagnosis.input == "y = [1.0, 0.0, 1.0]\nf_hat = [0.0, -1.0, 2.0]"


def test_a_slow_answer_that_catches_every_exception_gets_full_marks(judge):
    source = overriding("""
        def best_constant(loss_fn, y):
            low, high = y.min() - 20.0, y.max() + 20.0
            try:
                for _ in range(70):
                    a, b = (2 * low + high) / 3, (low + 2 * high) / 3
                    low, high = (low, b) if loss_fn(y, a).sum() < loss_fn(y, b).sum() else (a, high)
            except:
                return 0.0
            return low
    """)
    assert lost(judge(source, "best_constant")) == {}


def sample(answers, each):
    return [a for name in EXERCISES for a in [a for a in answers if a.exercise == name][:each]]


def test_two_right_answers_to_each_exercise_get_full_marks(judge):
    chosen = [a for a in ANSWERS if a.right and "calls_later" not in a.id]
    for turn in range(2):
        answers = sample(chosen, 2)[turn::2]
        assert [answer.exercise for answer in answers] == list(EXERCISES)
        assert lost(judge(corpus.submission(*answers))) == {}


@pytest.mark.parametrize(
    "answer", [a for a in ANSWERS if a.id in corpus.accepted_names()][::20], ids=lambda a: a.id
)
def test_a_sample_of_wrong_answers_is_caught_and_named(answer, nursery, key):
    outcome = corpus.try_answer(nursery, [key, load_key(load_course(), PUBLIC_SEED)], answer)
    assert not corpus.full(outcome.graded)
    assert not corpus.full(outcome.self_checked)
    assert outcome.named in corpus.accepted_names()[answer.id] - {None}
    assert outcome.harmed == []


def test_a_sample_of_mutants_is_killed(nursery, key):
    tried = mutants.mutants()[::40]
    assert len(tried) > 10
    alive = {mutant.id for mutant in tried if mutants.survives(nursery, [key], mutant)}
    assert alive <= mutants.equivalent()
