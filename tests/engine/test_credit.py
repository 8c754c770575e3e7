"""One mistake costs once, and a stand-in gives nothing away."""

import json
import re
import textwrap
from dataclasses import replace

import nbformat
import pytest

from autograder.judge.judge import Judge
from autograder.judge.reference_cuts import stand_in_request
from autograder.model.course import load_course
from autograder.read import load
from tests.build.running import solved_notebook
from tests.synthetic import IMPORTS, lost, overriding

NEGATED = (
    "def pseudo_residuals(loss_fn, y, f_hat): return jax.vmap(jax.grad(loss_fn, 1))(y, f_hat)\n"
)
OBJECTIVE = ("pseudo_residuals", "hessians", "make_objective")


def test_a_later_exercise_earns_what_it_would_have(judge):
    results = judge(overriding(NEGATED), *OBJECTIVE)
    assert lost(results) == {"pseudo_residuals": "gradient_not_negated"}
    assert results["make_objective"].carried == ["pseudo_residuals"]
    assert "pseudo_residuals" in results["make_objective"].message


@pytest.mark.parametrize(
    "use",
    [
        "def log_cosh_quantile_loss(y, f_hat, alpha=0.5, base=log_cosh_loss):",
        "base = jax.jit(log_cosh_loss)\ndef log_cosh_quantile_loss(y, f_hat, alpha=0.5):",
    ],
)
def test_a_missing_exercise_is_replaced_even_where_it_is_captured_early(judge, use):
    body = "return base(jnp.where(y > f_hat, alpha, 1 - alpha) * (y - f_hat), 0.0)"
    source = f"{IMPORTS}{use}\n    {body}"
    results = judge(source, "log_cosh_loss", "log_cosh_quantile_loss")
    assert lost(results) == {"log_cosh_loss": "missing"}


@pytest.mark.parametrize(
    "booster",
    [
        """
        class Base:
            def predict_at_stage(self, X, stage): return 0
        class FunctionalGradientBoosting(Base):
            def predict(self, X): return super().predict_at_stage(X, len(self.models))
        """,
        """
        class FunctionalGradientBoosting:
            def predict_at_stage(self, X, m, verbose=False): return 0
            _at = predict_at_stage
            def predict(self, X): return self._at(X, m=len(self.models), verbose=True)
        """,
        """
        class FunctionalGradientBoosting: pass
        def predict_at_stage(self, X, stage): return 0
        def predict(self, X): return predict_at_stage(self, X, len(self.models))
        FunctionalGradientBoosting.predict_at_stage = predict_at_stage
        FunctionalGradientBoosting.predict = predict
        """,
    ],
    ids=["base class", "alias and own parameters", "attached"],
)
def test_a_wrong_method_is_replaced_however_it_is_reached(judge, booster):
    results = judge(textwrap.dedent(booster), "predict_at_stage", "predict")
    assert list(lost(results)) == ["predict_at_stage"]


def test_a_slip_in_a_method_that_answers_two_exercises_stays_a_slip(judge):
    source = """
        class FunctionalGradientBoosting:
            def predict_at_stage(self, X, stage=None):
                steps = sum((model.predict(X) for model in self.models[:stage]), 0.0 * X[:, 0])
                return self.f0 - self.learning_rate * steps
            predict = predict_at_stage
    """
    assert judge(textwrap.dedent(source), "predict_at_stage", "predict")["predict"].points >= 2


def test_credit_never_runs_backwards(judge):
    source = f"""{IMPORTS}
def absolute_loss(y, f_hat): return 2 * quantile_loss(y, f_hat)
def quantile_loss(y, f_hat, alpha=0.5):
    return absolute_loss(y, f_hat) / 2 + (alpha - 0.5) * (y - f_hat)
"""
    results = judge(source, "absolute_loss", "quantile_loss")
    assert lost(results) == {"absolute_loss": "endless_recursion"}
    assert results["absolute_loss"].points == 0


def test_code_that_makes_up_for_one_mistake_is_credited_for_another(judge):
    source = overriding(f"""{NEGATED}
def hessians(loss_fn, y, f_hat): return np.ones(len(y))
def make_objective(loss_fn, min_hessian=1e-6):
    floored = lambda y, f: np.maximum(hessians(loss_fn, y, f), min_hessian)
    return lambda y, f: (pseudo_residuals(loss_fn, y, f), floored(y, f))
""")
    results = judge(source, *OBJECTIVE)
    assert (results["make_objective"].points, results["make_objective"].carried) == (
        4,
        ["hessians"],
    )


def test_a_stand_in_gives_the_kind_of_result_that_later_code_expects(judge):
    source = overriding("""
        def hessians(loss_fn, y, f_hat): return np.ones(len(y))
        def make_objective(loss_fn, min_hessian=1e-6):
            def objective(y, f):
                h = hessians(loss_fn, y, f)
                h[h < min_hessian] = min_hessian
                return -pseudo_residuals(loss_fn, y, f), h
            return objective
        FunctionalGradientBoosting.staged_predict = lambda self, X: []
        def best_stage(model, X_val, y_val):
            stages = model.staged_predict(X_val)
            return 1 + min(range(len(stages)), key=lambda m: model.loss_fn(y_val, stages[m]).mean())
    """)
    results = judge(source, "hessians", "staged_predict", "best_stage", "make_objective")
    assert list(lost(results)) == ["hessians", "staged_predict"]


@pytest.mark.parametrize(
    "leak", ["raise ValueError(seen)", "print(seen); return np.array([4242.0])"]
)
def test_nothing_from_a_retry_reaches_the_student(judge, leak):
    source = f"""{IMPORTS}
def split_gain(G_left, H_left, G_right, H_right, reg_lambda=1.0, gamma=0.0):
    seen = "MARKER" + repr(leaf_weight(G_left, H_left))
    {leak}
"""
    result = judge(source, "leaf_weight", "split_gain")["split_gain"]
    assert result.carried == ["leaf_weight"]
    assert (result.diagnosis.got, result.diagnosis.where) == ("", {})
    assert "MARKER" not in result.message
    assert "4242" not in result.message


@pytest.mark.parametrize("name", load_course().exercises)
def test_a_stand_in_holds_no_later_exercise(name):
    order = list(load_course().exercises)
    source = json.loads(stand_in_request({name: []}))[1]["source"]
    defined = [other for other in order if f"def {other}(" in source]
    assert defined[-1] == name


def test_an_exercise_that_runs_away_even_with_credit_is_itself_replaced(judge):
    source = overriding("""
        def pseudo_residuals(loss_fn, y, f_hat): time.sleep(600)
        def hessians(loss_fn, y, f_hat): pseudo_residuals(loss_fn, y, f_hat); os._exit(1)
    """)
    results = judge(source, *OBJECTIVE, call_seconds=2)
    assert lost(results) == {"pseudo_residuals": "timeout", "hessians": "crash"}


def test_an_endless_loop_is_not_waited_for_again_by_what_calls_it(judge):
    source = overriding("def hessians(loss_fn, y, f_hat):\n    while True: pass")
    results = judge(source, "hessians", "make_objective", call_seconds=3)
    assert lost(results) == {"hessians": "timeout"}


@pytest.mark.parametrize(
    "alias",
    [
        "pseudo_residuals = slopes",
        "def pseudo_residuals(loss_fn, y, f_hat): return slopes(loss_fn, y, f_hat)",
    ],
)
def test_credit_reaches_a_helper_of_which_the_wrong_answer_is_another_name(judge, alias):
    source = overriding(f"""
def slopes(loss_fn, y, f_hat): return jax.vmap(jax.grad(loss_fn, 1))(y, f_hat)
{alias}
def make_objective(loss_fn, min_hessian=1e-6):
    return lambda y, f: (-slopes(loss_fn, y, f), np.maximum(hessians(loss_fn, y, f), min_hessian))
""")
    assert list(lost(judge(source, *OBJECTIVE))) == ["pseudo_residuals"]


OBJECTIVE_BY = """
def make_objective(loss_fn, min_hessian=1e-6):
    return lambda y, f: (-{}(loss_fn, y, f), np.maximum(hessians(loss_fn, y, f), min_hessian))
"""


@pytest.mark.parametrize(
    ("definition", "route"),
    [
        (f"{NEGATED}TABLE = {{}}\nTABLE['g'] = pseudo_residuals", "TABLE['g']"),
        (
            f"TABLE = []\nkeep = lambda f: TABLE.append(f) or f\n@keep\n@jitted\n{NEGATED}",
            "TABLE[0]",
        ),
        (
            f"class Tools:\n    {NEGATED}pseudo_residuals = Tools.pseudo_residuals",
            "Tools.pseudo_residuals",
        ),
    ],
    ids=["table", "registry", "namespace"],
)
def test_credit_reaches_an_answer_that_is_passed_around(judge, definition, route):
    source = overriding(
        f"jitted = lambda f: jax.jit(f, static_argnums=0)\n{definition}{OBJECTIVE_BY.format(route)}"
    )
    assert list(lost(judge(source, *OBJECTIVE))) == ["pseudo_residuals"]


def test_a_long_double_is_right_and_does_not_break_what_uses_it(judge):
    source = overriding(
        "best_constant = (lambda right: lambda loss_fn, y: np.longdouble(right(loss_fn, y)))"
        "(best_constant)"
    )
    assert lost(judge(source, "best_constant", "fit")) == {}


@pytest.mark.parametrize(
    ("dropped", "using"), [("best_constant", "fit"), ("predict_at_stage", "predict")]
)
def test_an_exercise_dropped_after_release_costs_nothing_where_it_is_used(
    nursery, key, tmp_path, dropped, using
):
    handed_in = solved_notebook("fr")
    for cell in handed_in.cells:
        cell.source = re.sub(rf"(?s)(def {dropped}\(.*?) ### BEGIN", r"\1 1 / 0 #", cell.source)
    nbformat.write(handed_in, tmp_path / "tp.ipynb")
    course = replace(load_course(), exercises={using: load_course().exercises[using]})
    program = load(tmp_path / "tp.ipynb", course).program
    result = Judge(course, key, nursery).judge(program, "fr").exercises[using]
    assert result.points == result.max and dropped in result.carried
