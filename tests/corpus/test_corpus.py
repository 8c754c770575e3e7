import ast
import re
import subprocess
import sys
from collections import Counter

import pytest

from . import ANSWERS, CLASS, HALVES, HERE, REFERENCE, submission
from .oracle import CHECKS, disagreements, violation

BY_ID = {answer.id: answer for answer in ANSWERS}


def top_level_names(source):
    """The names that a source defines or assigns; two answers may well import the same one."""
    names = set()
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Assign):
            names.update(target.id for target in node.targets if isinstance(target, ast.Name))
    return names


def test_headers_are_well_formed():
    for answer in ANSWERS:
        assert answer.exercise in CHECKS, answer.id
        assert re.fullmatch(r"\w+-\w+-[a-z0-9_]+", answer.id)
        assert answer.note.endswith("."), answer.id


def test_no_answer_or_slug_is_repeated():
    assert len({answer.id for answer in ANSWERS}) == len(ANSWERS)
    # Sets that were written blind may meet by chance.
    assert len({(a.half, ast.dump(ast.parse(a.code))) for a in ANSWERS}) == len(ANSWERS)


@pytest.mark.parametrize("half", HALVES[:3])
def test_each_half_covers_every_exercise(half):
    counts = Counter((answer.exercise, answer.right) for answer in ANSWERS if answer.half == half)
    assert min(counts[exercise, right] for exercise in CHECKS for right in (True, False)) >= 2
    assert sum(counts[exercise, False] for exercise in CHECKS) >= 85


def test_helpers_of_different_exercises_have_different_names():
    owners = dict.fromkeys(top_level_names(REFERENCE.read_text(encoding="utf-8")), "reference")
    for answer in ANSWERS:
        for name in top_level_names(answer.code) - {answer.exercise, CLASS}:
            assert owners.setdefault(name, answer.exercise) == answer.exercise, answer.id


def test_answers_replace_the_reference_in_place():
    ids = ["log_cosh_loss-custom_jvp", "fit-plain_class", "predict_at_stage-builtin_sum"]
    source = submission(*(BY_ID[f"first-{each}"] for each in ids))
    assert all(source.count(f"def {exercise}(") == 1 for exercise in CHECKS)
    places = [source.index(f"def {exercise}(") for exercise in CHECKS]
    assert places == sorted(places)
    assert BY_ID[f"first-{ids[0]}"].code in source
    assert f"\nclass {CLASS}:\n" in source
    assert "\n    def _record(self" in source
    assert violation("predict", source) is None


def test_two_answers_to_one_exercise_are_refused():
    with pytest.raises(ValueError, match="one answer"):
        submission(BY_ID["first-huber_loss-no_half"], BY_ID["first-huber_loss-min_split"])


def test_importing_the_corpus_does_not_import_jax():
    script = "import sys, tests.corpus; sys.exit('jax' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], cwd=HERE.parents[1]).returncode == 0


def test_the_oracle_bears_out_a_sample_of_labels():
    ids = [
        "logistic_loss-margin",
        "logistic_loss-max_abs",
        "pseudo_residuals-gradient",
        "fit-shared_learner",
        "staged_predict-yields_copies",
        "staged_predict-same_array",
        "split_gain-by_leaf_weight",
        "prediction_interval-no_swap",
    ]
    assert disagreements(BY_ID[f"first-{each}"] for each in ids) == {}
