"""One run of the solved lesson. Each `test_see_…` checks that section on what was really drawn."""

import re
from dataclasses import dataclass

import numpy as np
import pytest
from pytest import approx

from autograder.model.course import DATA, course_names, load_course

from .running import POINTS, experiments, printed, run, shown, solved_notebook, total

NOISE_LOSS = 0.2**2 / 2

RECORD_FIGURES = """
def record_figures():
    import matplotlib.pyplot as plt

    def describe(ax):
        return {
            "title": ax.get_title(),
            "lines": [line.get_xydata().tolist() for line in ax.lines],
            "bars": [bars.datavalues.tolist() for bars in ax.containers],
            "bands": [band.get_paths()[0].vertices.tolist() for band in ax.collections],
        }

    def show(really_show=plt.show):
        for number in plt.get_fignums():
            panels = [describe(ax) for ax in plt.figure(number).axes]
            display({"application/json": {"panels": panels}}, raw=True)
        really_show()

    plt.figure(), plt.close()  # choosing the backend alters plt.show
    plt.show = show

record_figures()
"""
# What the model answers say of experiments that students run for themselves.
FOLLOW_UP = """
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer
from selfcheck import EXERCISES

def boost(learner):
    return FunctionalGradientBoosting(squared_loss, learner, 150).fit(X_train, y_train)

spoilt = y_train.copy()
spoilt[[15, 45, 75]] = [8.0, -7.0, 7.0]
line = np.polyval(np.polyfit(X_train[:, 0], y_train, 1), X_grid[:, 0])
slow = boost_trees(squared_loss, n_iterations=800, rate=0.01)
display({"application/json": {
    "passes": check.passes(*EXERCISES),
    "ridge_to_line": np.abs(boost(Ridge()).predict(X_grid) - line).max(),
    "splines": boost(make_pipeline(SplineTransformer(10), Ridge())).train_losses[-1],
    "spikes": boost_trees(huber_loss, spoilt, 3, 400).predict(X_train[[15, 45, 75]]).tolist(),
    "slow_best": best_stage(slow, X_valid, y_valid),
}}, raw=True)
"""


@dataclass
class Panel:
    title: str
    lines: list  # each as (x, y), in the order drawn
    bars: list
    bands: list

    @property
    def ys(self):
        return [y for _, y in self.lines]


def every_experiment():
    """The default course, then what the others add, which the default's kit cannot check."""
    notebook = solved_notebook("fr")
    for name in course_names():
        known = {cell.id for cell in notebook.cells}
        for cell in solved_notebook("fr", load_course(name)).cells:
            if cell.id not in known and not cell.id.startswith("check_"):
                cell.source = re.sub(r"@experiment\(.*?\)", "@experiment()", cell.source)
                notebook.cells.append(cell)
    return notebook


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("solved")
    return run(every_experiment(), folder, before=RECORD_FIGURES, after=FOLLOW_UP)


@pytest.fixture
def figure(outputs):
    def panels(cell):
        (drawn,) = shown(outputs[cell], "application/json")
        return [
            Panel(**{**panel, "lines": [np.array(line).T for line in panel["lines"]]})
            for panel in drawn["panels"]
        ]

    return panels


@pytest.fixture
def follow_up(outputs):
    return shown(outputs["after"], "application/json")[0]


def numbers(text):
    return [float(number) for number in re.findall(r"-?\d+\.?\d*(?:e[+-]\d+)?|inf|nan", text)]


def table(outputs, position=0):
    markdown = shown(outputs, "text/markdown")[position]
    return [numbers(row.split("|", 2)[2]) for row in markdown.splitlines()[2:]]


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def at(line, x):
    return np.interp(x, *line)


def falls(values):
    return bool(np.all(np.diff(values) <= 1e-12))


def test_every_exercise_passes(outputs, follow_up):
    assert follow_up["passes"]
    assert total(outputs["summary"]) == sum(POINTS.values())


def test_every_experiment_runs_without_a_note_or_a_warning(outputs):
    assert "".join(printed(cell, "stderr") for cell in outputs.values()) == ""
    for cell in experiments(every_experiment()):
        assert outputs[cell], cell
        assert not re.search("[⏸⚠]", str(shown(outputs[cell], "text/markdown"))), cell


def test_every_figure_is_followed_by_claims_that_have_a_test(outputs):
    ids = [cell.id for cell in every_experiment().cells]
    drawn = [cell for cell in ids if shown(outputs.get(cell, []), "image/png")]
    assert {cell for cell in ids if cell.startswith("figure_")} <= set(drawn)
    for cell in drawn:
        assert ids[ids.index(cell) + 1].startswith("see_"), cell
    assert {f"test_{name}" for name in ids if name.startswith("see_")} <= set(globals())


def test_see_data(figure):
    points, target = figure("figure_data")[0].lines
    assert len(points[0]) == 100
    assert np.std(points[1] - at(target, points[0])) == approx(0.2, abs=0.03)


def test_see_traps(outputs):
    rows = [numbers(line)[1:] for line in printed(outputs["three_traps"]).splitlines()]
    _, finite, overflow, guarded, *identity = rows
    assert (finite[0], finite[2]) == (710, 709.31)
    assert overflow == [711, np.inf, np.inf]
    assert guarded[1] == 0
    assert np.isnan(guarded[2])
    assert identity == [[-1, -1, 1], [0, 0, 0], [1, 1, 1]]


def test_see_smooth(figure):
    pseudo_huber, log_cosh, *limits = figure("figure_smooth")[1].lines
    assert [y[0] for _, y in limits] == approx([1, np.log(2)])
    assert at(log_cosh, [-3, 3, 6]) == approx(np.log(2), abs=0.005)
    assert at(pseudo_huber, 3) < at(pseudo_huber, 6) < 0.95


def test_see_losses(figure):
    panels = figure("figure_losses")
    (r, squared), (_, absolute), *smooth = panels[1].lines
    assert squared == approx(r)
    assert absolute == approx(np.sign(r))
    for line in smooth:
        assert np.abs(line[1]).max() <= 1
        assert at(line, 0.1) == approx(0.1, rel=0.01)

    pinball, rounded = panels[4].lines
    assert at(pinball, [-1, 1]) == approx([-0.2, 0.8])
    assert at(rounded, 5) == approx(0.8, abs=0.01)
    assert -0.18 < at(rounded, -5) < -0.1

    for label, (score, pull) in enumerate(panels[7].lines):
        assert pull == approx(label - 1 / (1 + np.exp(-score)))
    assert panels[8].ys[0] == approx(panels[8].ys[1])

    constant, *fading = panels[2].ys + panels[5].ys + panels[8].ys
    assert constant == approx(1)
    assert max(max(h[0], h[-1]) for h in fading) < 0.02


def test_see_constants(figure):
    (panel,) = figure("figure_constants")
    (people,) = panel.bars
    visits = np.repeat(np.arange(len(people)), np.array(people, dtype=int))
    median, huber, mean, quantile = (x[0] for x, _ in panel.lines)
    assert len(visits) == 1000
    assert np.mean(visits == 0) == approx(1 / 3, abs=0.03)
    assert 2 < np.sum(visits > 20) < 15
    assert [median, mean, quantile] == approx([1, 2.8, 7], abs=0.05)
    assert [median, mean] == approx([np.median(visits), visits.mean()], abs=1e-3)
    assert median < huber < mean
    assert np.mean(visits <= 7) == approx(0.9, abs=0.02)


def test_see_stages(figure):
    panels = figure("figure_stages")
    _, data = panels[0].lines[0]
    target = panels[0].ys[1]
    f0, f1, _, f20, _ = (panel.ys[2] for panel in panels[:5])
    (first_pulls, first_tree), (last_pulls, last_tree) = panels[5].ys, panels[9].ys
    assert np.ptp(f0) == 0
    assert first_pulls == approx(data - f0[0])
    assert len(set(first_tree)) == 4
    assert f1 - f0 == approx(first_tree / 10)
    assert np.corrcoef(f20, target)[0, 1] > 0.95
    assert rms(last_pulls) < rms(first_pulls) / 4
    assert rms(last_tree) < rms(first_tree) / 10


def test_see_descent(figure):
    losses, noise = figure("figure_descent")[0].ys
    assert falls(losses)
    assert losses[0] - losses[20] > 10 * (losses[20] - losses[100])
    assert noise == approx(NOISE_LOSS)
    assert losses[100] < losses[39] < NOISE_LOSS


def test_see_learners(figure):
    *fits, curves = figure("figure_learners")
    shallow, deep, ridge, neighbours, _ = curves.ys
    jaggedness = [np.abs(np.diff(panel.ys[2])).sum() for panel in fits]
    assert np.all(deep[1:] < shallow[1:])
    assert jaggedness[1] > jaggedness[0]
    assert np.diff(fits[2].ys[2], 2) == approx(0, abs=1e-9)
    assert ridge[-1] == approx(ridge[50], rel=1e-3)
    assert ridge[-1] > 5 * NOISE_LOSS
    assert neighbours.min() < neighbours[0] / 10
    assert neighbours[-1] > 2 * neighbours.min()


def test_see_outliers(figure):
    def spikes(panel):
        _, target, fit, (x, y) = panel.lines
        return (at(fit, x) - at(target, x)) / (y - at(target, x))

    squared, *robust = figure("figure_outliers")
    assert np.all(spikes(squared) > 0.7)
    for panel in robust:
        assert np.all(spikes(panel) < spikes(squared) / 2)
        assert numbers(panel.title)[-1] < numbers(squared.title)[-1] / 2


def validation(panels):
    """Of each model: its training and validation losses, its best stage and the loss there."""
    training, valid = panels[4].ys, panels[5].ys[::2]
    stages, best = zip(*(point[:, 0] for point in panels[5].lines[1::2]), strict=True)
    assert list(stages) == [np.argmin(curve) + 1 for curve in valid]
    return training, valid, stages, best


def test_see_rates(figure):
    training, valid, stages, best = validation(figure("figure_rates"))
    assert all(map(falls, training))
    assert all(curve[-1] > 1.1 * curve.min() for curve in valid[:3])
    assert stages[0] <= 10 < stages[1] < stages[2] < stages[3] == 200
    assert best[0] > 1.05 * max(best[1:3])
    assert best[1] == approx(best[2], rel=0.03)


def test_see_depths(figure):
    training, _, stages, best = validation(figure("figure_depths"))
    assert stages[0] == 200
    assert stages[1] > max(stages[2:])
    assert min(best) == best[1] < best[2] < best[3] == max(best)
    assert np.argmin([curve[-1] for curve in training]) == 3


def test_see_classification(figure):
    curves, histogram = figure("figure_classification")
    training, test = curves.ys
    malignant, benign = map(np.array, histogram.bars)
    everyone = malignant + benign
    assert numbers(curves.title)[-1] == approx(np.log(0.63 / 0.37), abs=0.01)
    assert numbers(histogram.title)[-1] > 90
    assert everyone[0] + everyone[-1] > 0.8 * everyone.sum()
    assert 2 <= malignant[-1] + benign[0] <= 8
    assert test[-1] == approx(test[30], rel=0.15)
    assert training[-1] < training[30] / 3 < test[-1] / 5


def test_see_match(figure):
    theirs, ours = figure("match_xgboost")[0].lines[1]
    assert np.ptp(ours) > 10
    assert ours == approx(theirs, abs=1e-4)


@pytest.mark.parametrize("position", range(3), ids=["xgboost", "lightgbm", "catboost"])
def test_see_libraries(outputs, position):
    built_in, squared, log_cosh = table(outputs["use_libraries"], position)
    assert squared == approx(built_in, abs=0.002)
    assert log_cosh[0] > squared[0] + 0.1
    assert log_cosh[1] < squared[1] - 0.1


def test_see_engel(figure):
    def width(panel, end):
        x, y = np.array(panel.bands[0]).T
        return np.ptp(y[x == end(x)])

    true, careless = figure("figure_engel")
    inside, outside = map(len, true.ys[2:])
    assert inside + outside == 85
    assert 0.85 <= inside / 85 <= 0.95
    assert width(true, max) > 2 * width(true, min)
    assert width(careless, max) < width(true, max) / 10
    assert len(careless.ys[2]) < 85 / 5


def test_see_coverage(figure):
    (sigma, true), (_, careless), _ = figure("figure_coverage")[0].lines
    assert falls(careless)
    assert careless[0] == approx(74, abs=2)
    assert careless[-1] < 2
    assert true[sigma >= 100] == approx(90, abs=1)
    assert np.all(true[sigma <= 1] > 95)


def test_see_visits(outputs):
    (below, inside, above), (_, mended, _) = table(outputs["table_visits"])
    rows = np.loadtxt(DATA / "datasets" / "rand_hie.csv", delimiter=",", skiprows=1)
    zeros = 100 * np.mean(rows[1000:, -1] == 0)
    assert inside < 75
    assert below > 10 * above
    assert below == approx(zeros, abs=1)
    assert 30 < zeros < 100 / 3
    assert 85 <= mended <= 95


def test_see_pulls(figure):
    (r, squared), (_, absolute), *smooth = figure("figure_pulls")[1].lines
    assert squared == approx(r)
    assert absolute == approx(np.sign(r))
    for line in smooth:
        assert np.abs(line[1]).max() <= 1
        assert at(line, 0.1) == approx(0.1, rel=0.01)


def test_see_line_search(figure):
    leaves, descent = figure("figure_line_search")
    scikit_learn, ours = leaves.lines[1]
    assert len(ours) > 20
    assert ours == approx(scikit_learn, abs=1e-3)
    plain, searched = descent.ys
    assert searched[10] < searched[0] / 2
    assert plain[-1] > 0.95 * plain[0]


def test_see_subsampling(figure):
    whole, half, fifth = curves = figure("figure_subsampling")[0].ys
    assert whole.min() > 1.05 * half.min() > 1.1 * fifth.min()
    assert all(curve[-1] > 1.05 * curve.min() for curve in curves)


def test_see_conformal(figure):
    constant, quantiles, histogram = figure("figure_conformal")
    for before, after, *_ in (numbers(constant.title), numbers(quantiles.title)):
        assert before < 85
        assert after == approx(90, abs=3)
    assert numbers(constant.title)[3::2] == approx([100, 70], abs=5)
    coverage = np.arange(55.5, 100)
    for draws in histogram.bars:
        assert np.average(coverage, weights=draws) == approx(90, abs=1)
    few, many = (np.array(draws)[coverage < 75].sum() for draws in histogram.bars)
    assert few > 5 > many


def test_model_answers(figure, follow_up):
    assert follow_up["ridge_to_line"] < 1e-3
    assert follow_up["splines"] < 1.5 * NOISE_LOSS
    assert follow_up["spikes"] == approx([8, -7, 7], abs=0.3)
    assert follow_up["slow_best"] == approx(600, abs=150)
    _, _, stages, best = validation(figure("figure_rates"))
    assert stages[1:3] == (18, 59)
    assert [best[0], best[2]] == approx([0.027, 0.024], abs=6e-4)
    assert validation(figure("figure_depths"))[3][3] == approx(0.036, abs=6e-4)
