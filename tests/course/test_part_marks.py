"""A mistake costs what its kind costs, and every lost point is explained."""

from dataclasses import replace

import pytest

from autograder.judge.cached_key import fingerprints
from autograder.judge.judge import Judge
from autograder.judge.prices import reprice
from autograder.model.course import load_course
from autograder.model.errors import Refusal
from autograder.model.results import Result
from autograder.read import program_from_cells
from tests.synthetic import IMPORTS, REFERENCE, lost, overriding, squared_loss_that

COURSE = load_course()
BOOSTER = "FunctionalGradientBoosting"
METHODS = ("fit", "predict_at_stage", "predict", "staged_predict", "best_stage")
GRADIENT = "jax.vmap(jax.grad(loss_fn, 1))(y, f_hat)"
DIFFERENCES = "(loss_fn(y, f_hat - 1e-6) - loss_fn(y, f_hat + 1e-6)) / 2e-6"
SUBTRACTING = [("np.array(pseudo", "-np.array(pseudo"), ("+ self.learning", "- self.learning")]
START = "self.f0 = best_constant(self.loss_fn, y)"


def edited(*changes):
    source = REFERENCE
    for old, new in changes:
        assert old in source
        source = source.replace(old, new)
    return source


def costs(result):
    assert sum(d.points for d in result.deductions) == result.max - result.points
    return [(d.mistake, d.points) for d in result.deductions]


@pytest.mark.parametrize(
    ("name", "body", "mistake", "points"),
    [
        ("pseudo_residuals", GRADIENT, "gradient_not_negated", 6.5),
        ("pseudo_residuals", DIFFERENCES, "finite_differences", 3),
        ("pseudo_residuals", "y - f_hat", "raw_residuals", 3),
        ("pseudo_residuals", "y", None, 0),
        ("hessians", "right(loss_fn, y, f_hat).squeeze()", "reduced", 3.5),
    ],
)
def test_the_kind_sets_the_price(judge, name, body, mistake, points):
    source = overriding(f"right = hessians\ndef {name}(loss_fn, y, f_hat): return {body}")
    result = judge(source, name)[name]
    assert result.points == points
    assert mistake is None or result.mistake in (mistake, "wrong_shape")


def test_two_known_slips_each_cost_their_price(judge):
    source = edited(("0.5 * G**2", "G**2"), ("H_left + H_right) - gamma", "H_left + H_right)"))
    result = judge(source, "split_gain")["split_gain"]
    assert costs(result) == [("half_missing", 1.5), ("gamma_ignored", 1.5)]


def test_three_mistakes_in_fit_are_three_lines(judge):
    source = edited(
        (START, "self.f0 = y.mean()"),
        (
            "self.train_losses = [float(np.mean(self.loss_fn(y, current)))]",
            "self.train_losses = []",
        ),
        ("        return self\n", "        return None\n"),
    )
    result = judge(source, "fit")["fit"]
    assert costs(result) == [
        ("starts_from_mean", 5.5),
        ("first_loss_missing", 5.5),
        ("does_not_return_self", 2.5),
    ]
    assert [line[:4] for line in result.message.split("\n") if line[0] == "−"] == [
        "−5.5",
        "−5.5",
        "−2.5",
    ]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("leaf_weight", "(H + reg_lambda)\n    ### END", "(H + reg_lamda)\n    ### END"),
        ("leaf_weight", "-G / (H + reg_lambda)", "-G / (H + reg_lambda"),
        ("pseudo_huber_loss", "/ delta) ** 2)", "/ delta) ** 3)"),
        ("leaf_weight", "return -G", "raise NotImplementedError\n    return -G"),
        ("best_stage", "np.argmin(curve)", "np.argmn(curve)"),
        ("fit", "self.models.append(direction)", "self.model.append(direction)"),
    ],
)
def test_a_slip_is_proven_by_the_edit_that_mends_it(judge, name, old, new):
    source = edited((old, new))
    result = judge(source, name)[name]
    [deduction] = result.deductions
    edit = deduction.diagnosis.edit
    assert (deduction.kind, result.points > result.max / 2) == ("slip", True)
    assert source.split("\n")[edit.line - 1].strip() == edit.before
    assert new.split("\n")[0] in edit.before
    assert lost(judge(source.replace(edit.before, edit.after), name, public=True)) == {}

    floor = judge(source, name, public=True)[name]
    assert floor.points < result.points
    assert floor.diagnosis.edit is None


@pytest.mark.parametrize("body", ["return 1 / 0", "return G.foo(H)", "return np.sin(G) * H + 3"])
def test_an_error_or_a_likeness_earns_nothing_and_is_offered_to_a_person(judge, body):
    source = f"{IMPORTS}def leaf_weight(G, H, reg_lambda=1.0): {body}"
    result = judge(source, "leaf_weight")["leaf_weight"]
    assert (result.points, bool(result.offered)) == (0, True)


def test_a_stub_is_offered_to_nobody(judge):
    source = "def leaf_weight(G, H, reg_lambda=1.0): raise NotImplementedError"
    assert judge(source, "leaf_weight")["leaf_weight"].offered == ""


@pytest.mark.parametrize(
    ("changes", "mistake"),
    [
        (SUBTRACTING, "wrong_sign"),
        ([(START, "self.f0 = 0.0"), ("return self.f0 + self", "return self")], "starts_from_zero"),
    ],
)
def test_a_convention_kept_throughout_costs_in_fit_alone(judge, changes, mistake):
    assert lost(judge(edited(*changes), *METHODS)) == {"fit": mistake}


def test_a_wrong_fit_excuses_no_mistake_of_a_prediction(judge):
    source = edited((START, "self.f0 = y.mean()"), ("self.models[:stage]", "self.models[1:stage]"))
    assert list(lost(judge(source, *METHODS))) == ["fit", "predict_at_stage"]


def test_prices_change_marks_without_running_code(judge):
    source = edited(("-G / (H", "G / (H"), ("0.5 * G**2", "G**2"))
    result = Result("s", exercises=judge(source, "leaf_weight", "split_gain"))
    gain = replace(COURSE.exercises["split_gain"], points=8, prices={"half_missing": 0.125})
    exercises = COURSE.exercises | {"split_gain": gain}
    course = replace(COURSE, exercises=exercises, prices=COURSE.prices | {"slip": 0.5})
    assert fingerprints(course) == fingerprints(COURSE)
    assert not reprice(result, COURSE)
    assert reprice(result, course)
    assert [(e.points, e.max) for e in result.exercises.values()] == [(1, 2), (7, 8)]
    assert result.exercises["split_gain"].message.startswith("−1 ")


def test_the_price_of_an_unknown_mistake_is_refused():
    gain = replace(COURSE.exercises["split_gain"], prices={"half_mising": 0.1})
    with pytest.raises(Refusal, match="Did you mean half_missing"):
        fingerprints(replace(COURSE, exercises={"split_gain": gain}))


def test_the_example_shows_what_the_headline_says(judge):
    source = overriding("def squared_loss(y, f_hat): return jnp.sqrt(y - f_hat) - 2")
    diagnosis = judge(source, "squared_loss")["squared_loss"].diagnosis
    assert (diagnosis.mistake, diagnosis.got) == ("not_finite", "nan")


def test_a_kink_shows_the_range_of_right_derivatives(judge):
    source = overriding("def absolute_loss(y, f_hat): return jnp.sqrt((y - f_hat) ** 2)")
    assert judge(source, "absolute_loss")["absolute_loss"].diagnosis.expected == "-1 … 1"


def test_a_right_function_is_not_blamed_for_its_callers_mistake(judge):
    source = edited(
        (
            "np.array(pseudo_residuals(self.loss_fn, y, current))",
            "pseudo_residuals(self.loss_fn, y, 0)",
        )
    )
    assert judge(source, "fit", public=True)["fit"].diagnosis.where["en"].endswith("(fit)")


def test_errors_name_scikit_learns_classes_and_not_ours(judge):
    result = judge(edited(("direction.fit(", "direction.train(")), "fit", public=True)["fit"]
    assert "'Ridge' object has no attribute 'train'" in result.message


@pytest.mark.parametrize(
    "value",
    [
        "jnp.clip(y - f_hat, a_min=0) + jnp.clip(f_hat - y, a_min=0)",
        "jnp.where(y > f_hat, x=y - f_hat, y=f_hat - y)",
        "jnp.minimum(jnp.abs(y - f_hat), np.Inf)",
        "jnp.abs(y - f_hat).device_buffer",
        "jax.jit(lambda r: jnp.abs(r), static_argnums=1)(y - f_hat)",
    ],
)
def test_a_call_that_an_older_jax_accepted_goes_to_a_person(judge, value):
    source = overriding(f"def absolute_loss(y, f_hat): return {value}")
    result = judge(source, "absolute_loss")["absolute_loss"]
    assert (result.points, result.mistake) == (None, "older_jax")


@pytest.mark.parametrize(
    ("result", "is_held"), [("jnp.array([best])", True), ("best + 0 * jnp.asarray(y)", False)]
)
def test_float_of_a_jax_array_is_held_only_for_one_element(judge, result, is_held):
    source = overriding(f"""
right_constant = best_constant
def best_constant(loss_fn, y):
    best = right_constant(loss_fn, y)
    return float({result})
""")
    result = judge(source, "best_constant", public=True)["best_constant"]
    assert (result.points is None, result.mistake == "older_jax") == (is_held, is_held)


@pytest.mark.parametrize(
    "public_names",
    [
        "f0, models = property(lambda s: float(s.f0_)), property(lambda s: s.trees)",
        "def __getattr__(s, name): return vars(s)[{'f0': 'f0_', 'models': 'trees'}[name]]"
        " if name in ('f0', 'models') else object.__getattribute__(s, name)",
    ],
    ids=["properties", "__getattr__"],
)
def test_a_booster_may_keep_its_state_under_other_names(judge, public_names):
    source = REFERENCE.replace("self.f0", "self.f0_").replace("self.models", "self.trees")
    source += f"\nclass {BOOSTER}({BOOSTER}):\n    {public_names}"
    assert lost(judge(source, *METHODS)) == {}


def test_a_read_only_start_costs_the_predictions_nothing_when_fit_is_broken(judge):
    source = overriding(f"class {BOOSTER}({BOOSTER}):\n    f0 = property(lambda s: s.start)")
    assert list(lost(judge(source, *METHODS))) == ["fit"]


CACHED = f"""
class {BOOSTER}({BOOSTER}):
    def fit(self, X, y):
        self.known = {{}}
        return super().fit(X, y)
    def predict(self, X):
        return vars(self).setdefault("known", {{}}).setdefault(X.tobytes(), super().predict(X))
"""


@pytest.mark.parametrize(
    ("reset", "mistakes"), [("self.known = {}", {}), ("pass", {"predict": "depends_on_history"})]
)
def test_a_cache_of_predictions_must_not_outlive_a_fit(judge, reset, mistakes):
    assert lost(judge(overriding(CACHED.replace("self.known = {}", reset)), *METHODS)) == mistakes


def test_a_fit_that_crashes_before_it_sets_a_flag_costs_the_predictions_nothing(judge):
    source = edited(
        ("direction.fit(X,", "direction.fit(x,"),
        ("return self\n", "self.ready = True; return self\n"),
        ("return self.f0 +", "return self.ready and self.f0 +"),
    )
    assert list(lost(judge(source, *METHODS))) == ["fit"]


def test_a_loss_called_with_named_arguments_is_named(judge):
    source = overriding("def hessians(loss_fn, y, f_hat): return loss_fn(y=y, f_hat=f_hat)")
    assert lost(judge(source, "hessians", public=True)) == {"hessians": "loss_called_by_name"}


def test_a_repair_that_passes_more_but_costs_more_is_not_taken(nursery, key):
    negated = f"def pseudo_residuals(loss_fn, y, f_hat): return {GRADIENT}"
    never_run = f"1 / 0\ndef pseudo_residuals(loss_fn, y, f_hat): return {DIFFERENCES}"
    program = program_from_cells([IMPORTS + negated, never_run], COURSE)
    course = replace(COURSE, exercises={"pseudo_residuals": COURSE.exercises["pseudo_residuals"]})
    result = Judge(course, key, nursery).judge(program, "en").exercises["pseudo_residuals"]
    assert (result.mistake, result.points) == ("gradient_not_negated", 6.5)


def test_a_stored_mean_is_not_taken_for_the_start(judge):
    exact = "best_constant = (lambda f: lambda *a: np.round(f(*a), 6))(best_constant)"
    source = edited(
        (START, f"{START}; self.centre = np.round(np.mean(y), 6)"),
        ("return self.f0 +", "return self.centre +"),
    )
    assert lost(judge(f"{source}\n{exact}", "predict_at_stage", public=True))


def test_a_booster_may_pickle_itself(judge):
    source = edited(("return self\n", "import pickle; return pickle.dumps(self) and self\n"))
    assert lost(judge(source, "fit")) == {}


def test_a_figure_saved_out_of_reach_goes_to_a_person(judge):
    source = squared_loss_that("open('/content/drive/MyDrive/loss.png', 'wb')")
    result = judge(source, "squared_loss")["squared_loss"]
    assert (result.points, result.mistake) == (None, "saves_file")


def test_a_wrapper_that_takes_no_names_is_told_so(judge):
    source = overriding("squared_loss = jnp.vectorize(squared_loss)")
    assert lost(judge(source, "squared_loss")) == {"squared_loss": "wrong_name"}


def test_what_colabs_numpy_accepts_is_right(judge):
    source = overriding("""
        (search,) = [best_constant]
        def best_constant(loss_fn, y): return float(np.array([search(loss_fn, y)]))
    """)
    result = judge(source, "best_constant")["best_constant"]
    assert result.points == result.max


def test_no_edit_is_blamed_when_the_code_itself_is_right(judge):
    source = overriding("""
        def squared_loss(y, f_hat, half=0.5): return half * (y - f_hat) ** 2
        squared_loss.__defaults__ = (None,)
    """)
    assert judge(source, "squared_loss")["squared_loss"].diagnosis.edit is None


def test_a_loop_that_is_wrong_only_on_long_arrays_is_caught(judge):
    source = overriding("""
        def pseudo_residuals(loss_fn, y, f_hat):
            return np.array([-jax.grad(loss_fn, 1)(y[i % 100], f_hat[i]) for i in range(len(y))])
        def best_constant(loss_fn, y, right=best_constant):
            def each(y, f): return np.array([loss_fn(a, b) for _ in range(5) for a, b in zip(y, f)])
            return right(each, y[:100])
    """)
    results = judge(source, "pseudo_residuals", "best_constant")
    assert lost(results) == dict.fromkeys(results, "many_samples")
