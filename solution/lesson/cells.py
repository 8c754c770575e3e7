"""The notebook's cells in order, with the given code written once for both languages.

    # %% text ID          the section <!-- ID --> of fr.md or en.md
    # %% setup ID         a piece of the one set-up cell; with "if used", only if a cell calls it
    # %% code ID          the code that follows, if the course has every exercise that it uses
    # %% exercise NAME    its statement, its definition in reference.py, and its check
    # %% question qN      its prompt, and a cell for the answer; a text with a heading must follow

A text or a code cell may end in a condition on exercises and on other cells, such as
"if figure_rates or hessians". So may one line of code, as a comment. A question's condition names
the experiments that it is about. A code cell may use the set-up and the answers, and no other cell.

The build keeps one side of each tr(french, english), and one of each "# fr:" and "# en:" comment.
Nothing above the first cell ships: it is there for ruff and mypy.
"""

# ruff: noqa: E402, F401
from solution.reference import (
    FunctionalGradientBoosting,
    absolute_loss,
    best_constant,
    best_stage,
    conformal_interval,
    fit_subsample,
    hessians,
    huber_loss,
    interval_coverage,
    leaf_values,
    leaf_weight,
    log_cosh_loss,
    log_cosh_quantile_loss,
    logistic_loss,
    make_objective,
    prediction_interval,
    pseudo_huber_loss,
    pseudo_residuals,
    quantile_loss,
    split_gain,
    squared_loss,
)


def tr(french: str, english: str) -> str:
    return english


# %% text introduction
# %% text names
# %% text configuration
# %% setup imports
from collections.abc import Callable, Iterator
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, clone

jax.config.update("jax_enable_x64", True)

Array = Any  # numpy.ndarray | jax.Array | float
Loss = Callable[[Array, Array], Array]

# %% setup kit
import json
import sys
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from urllib.request import urlopen
from zipfile import ZipFile

KIT, KIT_URL = Path("selfcheck.pyz"), "<<course.kit_url>>"


class KitMissing(Exception):
    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def take_kit(file: Path | BytesIO) -> bool:
    # fr: Accepte selfcheck.pyz, ou le zip qui le contient, s’il va avec ce notebook.
    # en: Takes selfcheck.pyz, or the zip that holds it, if it goes with this notebook.
    with suppress(Exception), ZipFile(file) as archive:
        paths = {Path(name).name: name for name in archive.namelist()}
        if KIT.name in paths:
            return take_kit(BytesIO(archive.read(paths[KIT.name])))
        if json.loads(archive.read(paths["settings.json"]))["id"] == "<<course.id>>":
            KIT.write_bytes(file.getvalue() if isinstance(file, BytesIO) else file.read_bytes())
            return True
    return False


def find_kit() -> None:
    in_colab = "google.colab" in sys.modules
    if KIT.exists() and not in_colab:
        return
    if any(map(take_kit, [*Path().glob("*.pyz"), *Path().glob("*.zip")])):
        return
    if KIT_URL:
        with suppress(Exception), urlopen(KIT_URL, timeout=30) as download:
            if take_kit(BytesIO(download.read())):
                return
        print(tr("Impossible de télécharger le TP :", "Could not download the lab:"), KIT_URL)
    advice = tr(
        f"Copiez selfcheck.pyz ou le zip du TP dans {Path.cwd()}, puis relancez cette cellule.",
        f"Copy selfcheck.pyz or the lab's zip into {Path.cwd()}, then run this cell again.",
    )
    if in_colab:
        from google.colab import files

        for _ in range(3):
            print(
                tr(
                    "Choisissez le zip du TP, ou selfcheck.pyz.",
                    "Choose the lab's zip, or selfcheck.pyz.",
                )
            )
            uploads = files.upload()
            if any(take_kit(BytesIO(upload)) for upload in uploads.values()):
                return
            if not uploads:
                break
            print(tr("Ce fichier ne va pas avec ce notebook.", "That file is not this notebook's."))
        advice = tr(
            "Relancez cette cellule, et choisissez le zip du TP ou selfcheck.pyz.",
            "Run this cell again, and choose the lab's zip or selfcheck.pyz.",
        )
    raise KitMissing(advice)


find_kit()
sys.path.insert(0, str(KIT.resolve()))

from selfcheck import Checker
from tp_tools import Experiments, load_dataset, show_table

check = Checker(globals(), language=tr("fr", "en"))
experiment = Experiments(check, language=tr("fr", "en"))

# %% setup wave
from functools import partial

import matplotlib.pyplot as plt
from sklearn.tree import DecisionTreeRegressor

plt.rcParams.update({"figure.constrained_layout.use": True, "axes.grid": True, "grid.alpha": 0.2})


def wave(X: Array) -> Array:
    return np.sin(X[:, 0]) + 0.3 * np.cos(3 * X[:, 0])


def sample_wave(n: int, seed: int, noise: float = 0.2) -> tuple[Array, Array]:
    rng = np.random.default_rng(seed)
    X = np.sort(rng.uniform(0, 2 * np.pi, (n, 1)), axis=0)
    return X, wave(X) + rng.normal(0, noise, n)


X_train, y_train = sample_wave(100, seed=1)
X_valid, y_valid = sample_wave(500, seed=2)
X_grid = np.linspace(0, 2 * np.pi, 500)[:, None]


def draw_wave(
    ax: Any, title: str, curve: Array = None, y: Array = y_train, color: str = "C0"
) -> None:
    ax.plot(X_train, y, ".", color="0.6", markersize=4, label=tr("données", "data"))
    ax.plot(X_grid, wave(X_grid), "k--", linewidth=1, label=tr("cible", "target"))
    if curve is not None:
        ax.plot(X_grid, curve, color=color, linewidth=2, label=tr("prédiction", "prediction"))
    ax.set(title=title, xlabel="$x$")


# %% setup boost_trees if used
def boost_trees(
    loss_fn: Loss,
    y: Array = y_train,
    depth: int = 2,
    n_iterations: int = 100,
    rate: float = 0.1,
) -> Any:
    tree = DecisionTreeRegressor(max_depth=depth, random_state=0)
    return FunctionalGradientBoosting(loss_fn, tree, n_iterations, rate).fit(X_train, y)


# %% setup compare_on_validation if used
def compare_on_validation(models: dict[str, Any]) -> None:
    figure, axes = plt.subplot_mosaic("ABCD;TTVV", figsize=(13, 7), height_ratios=[2, 3])
    for i, (name, model) in enumerate(models.items()):
        draw_wave(axes["ABCD"[i]], name, model.predict(X_grid), color=f"C{i}")
        stages = np.arange(1, len(model.models) + 1)
        valid = [squared_loss(y_valid, f).mean() for f in model.staged_predict(X_valid)]
        best = int(best_stage(model, X_valid, y_valid))
        axes["T"].loglog(stages, model.train_losses[1:])
        axes["V"].loglog(stages, valid, label=f"{name}, m = {best} → {valid[best - 1]:.4f}")
        axes["V"].plot(best, valid[best - 1], "o", color=f"C{i}", markeredgecolor="k")
    axes["T"].set(title=tr("entraînement", "training"), ylabel=tr("perte moyenne", "mean loss"))
    axes["V"].set(title="validation")
    axes["V"].set_yticks([0.02, 0.03, 0.05, 0.1, 0.2], ["0.02", "0.03", "0.05", "0.1", "0.2"])
    axes["V"].minorticks_off()
    handles, _ = axes["V"].get_legend_handles_labels()
    figure.legend(handles=handles, title="best_stage", loc="outside lower center", ncols=4)
    plt.setp([axes["T"], axes["V"]], xlabel=tr("étape $m$", "stage $m$"))


# %% setup split_tumours if used
def split_tumours() -> list[Array]:
    from sklearn.datasets import load_breast_cancer
    from sklearn.model_selection import train_test_split

    X, y = load_breast_cancer(return_X_y=True)
    return train_test_split(X, y, test_size=0.3, random_state=0, stratify=y)


# %% setup without_chain_rule if used
def without_chain_rule(y: Array, f_hat: Array, alpha: float) -> Array:
    # fr: Diviser la perte par w retire le facteur w de sa dérivée.
    # en: Dividing the loss by w takes the factor w out of its derivative.
    return log_cosh_quantile_loss(y, f_hat, alpha) / jnp.abs(alpha - (y <= f_hat))


# %% setup quantile_boosters if used
def quantile_boosters(loss_fn: Any, learner: Any, n_iterations: int, step: float = 1.0) -> Any:
    def make_model(alpha: float) -> Any:
        scaled = jax.jit(lambda y, f_hat: step * loss_fn(y, f_hat, alpha))
        return FunctionalGradientBoosting(scaled, learner, n_iterations, 1.0)

    return make_model


# %% text idea
# %% code figure_data
@experiment()
def figure_data() -> None:
    _, ax = plt.subplots(figsize=(7, 3.2))
    draw_wave(ax, tr("100 points d’entraînement", "100 training points"))
    ax.set(ylabel="$y$")
    ax.legend()


# %% text see_data
# %% text jax_primer
# %% code jax_tour
@experiment()
def tour_of_jax() -> None:
    def volume(radius: Array, height: Array) -> Array:
        return jnp.pi * radius**2 * height

    radii, heights = np.array([1.0, 2.0, 3.0]), np.array([10.0, 20.0, 30.0])
    print("grad, argnums=0:", jax.grad(volume, argnums=0)(1.0, 10.0))  # 2π · radius · height
    print("grad, argnums=1:", jax.grad(volume, argnums=1)(1.0, 10.0))  # π · radius²
    print("vmap:", jax.vmap(volume)(radii, heights))
    print("where:", jnp.where(radii > 1.5, heights, 0.0))


# %% text rules
# %% text part_losses
# %% exercise squared_loss
# %% exercise absolute_loss
# %% exercise huber_loss
# %% exercise pseudo_huber_loss
# %% text traps if three_traps
# %% code three_traps if log_cosh_loss or logistic_loss
@experiment()
def three_traps() -> None:
    with np.errstate(over="ignore"):
        for r in (10.0, 710.0, 711.0):
            big = np.cosh(r)
            print(f"1. r = {r:3.0f}   cosh r = {big:<8.2g}   log cosh r = {np.log(big):.2f}")

    def guarded_root(x: Array) -> Array:
        return jnp.where(x > 0, jnp.sqrt(x), 0.0)

    def identity(x: Array) -> Array:
        return jax.nn.relu(x) - jax.nn.relu(-x)

    print(f"2. x = -1   f(x) = {guarded_root(-1.0)}   f'(x) = {jax.grad(guarded_root)(-1.0)}")
    for x in (-1.0, 0.0, 1.0):
        print(f"3. x = {x:2.0f}   f(x) = {identity(x):4.1f}   f'(x) = {jax.grad(identity)(x)}")


# %% text see_traps if three_traps
# %% exercise log_cosh_loss
# %% code figure_smooth
@experiment("absolute_loss", "pseudo_huber_loss", "log_cosh_loss")
def figure_smooth() -> None:
    r = np.linspace(-6, 6, 241)
    _, (left, right) = plt.subplots(1, 2, figsize=(10, 3.4))
    left.plot(r, absolute_loss(r, 0.0), "k--", label="$|r|$")
    for name, loss_fn in {"pseudo-Huber": pseudo_huber_loss, "log-cosh": log_cosh_loss}.items():
        left.plot(r, loss_fn(r, 0.0), label=name)
        right.plot(r, absolute_loss(r, 0.0) - loss_fn(r, 0.0), label=name)
    right.axhline(1, color="C0", linestyle=":")
    right.axhline(np.log(2), color="C1", linestyle=":")
    left.set(title=tr("Perte", "Loss"), xlabel="$r$")
    right.set(title=tr("Écart à $|r|$", "Gap to $|r|$"), xlabel="$r$")
    left.legend()


# %% text see_smooth if figure_smooth
# %% exercise logistic_loss
# %% exercise quantile_loss
# %% exercise log_cosh_quantile_loss
# %% text part_derivatives if pseudo_residuals or hessians or best_constant
# %% exercise pseudo_residuals
# %% code speed_test
@experiment("squared_loss", "pseudo_residuals")
def speed_test() -> None:
    from timeit import repeat

    call = partial(pseudo_residuals, squared_loss, y_train, np.zeros(100))
    milliseconds = 1000 * min(repeat(call, number=1, repeat=3))
    print(tr(f"{milliseconds:.1f} ms par appel.", f"{milliseconds:.1f} ms a call."))
    if milliseconds > 20:
        print(tr("Ce sera lent : voyez l’indice 2.", "This will be slow: see hint 2."))


# %% exercise hessians
# %% code figure_losses
@experiment(
    "squared_loss",
    "absolute_loss",
    "huber_loss",
    "pseudo_huber_loss",
    "log_cosh_loss",
    "logistic_loss",
    "quantile_loss",
    "log_cosh_quantile_loss",
    "pseudo_residuals",
    "hessians",
)
def figure_losses() -> None:
    _, axes = plt.subplots(3, 3, figsize=(11, 8))
    grid, zeros = np.linspace(-5, 5, 500), np.zeros(500)

    def draw(row: int, name: str, loss_fn: Loss, y: Array, f_hat: Array) -> None:
        axes[row, 0].plot(grid, loss_fn(y, f_hat), label=name)
        axes[row, 1].plot(grid, pseudo_residuals(loss_fn, y, f_hat), label=name)
        axes[row, 2].plot(grid, hessians(loss_fn, y, f_hat), label=name)

    draw(0, tr("quadratique", "squared"), squared_loss, grid, zeros)
    draw(0, tr("absolue", "absolute"), absolute_loss, grid, zeros)
    draw(0, "Huber", huber_loss, grid, zeros)
    draw(0, "pseudo-Huber", pseudo_huber_loss, grid, zeros)
    draw(0, "log-cosh", log_cosh_loss, grid, zeros)
    draw(1, "quantile, α = 0.8", partial(quantile_loss, alpha=0.8), grid, zeros)
    draw(1, "log-cosh, α = 0.8", partial(log_cosh_quantile_loss, alpha=0.8), grid, zeros)
    draw(2, tr("logistique, y = 0", "logistic, y = 0"), logistic_loss, zeros, grid)
    draw(2, tr("logistique, y = 1", "logistic, y = 1"), logistic_loss, zeros + 1, grid)

    axes[0, 0].set(title=tr(r"Perte $\ell$", r"Loss $\ell$"), ylim=(-0.2, 6))
    axes[0, 1].set(title=tr("Pseudo-résidu $-g$", "Pseudo-residual $-g$"), ylim=(-2, 2))
    axes[0, 2].set(title=tr("Dérivée seconde $h$", "Second derivative $h$"))
    plt.setp(axes[:2], xlabel="$r$")
    plt.setp(axes[2], xlabel=r"$\hat f$")
    for ax in axes[:, 0]:
        ax.legend(fontsize=8, loc="upper center")


# %% text see_losses if figure_losses
# %% code figure_pulls if not figure_losses
@experiment("squared_loss", "absolute_loss", "huber_loss", "log_cosh_loss", "pseudo_residuals")
def figure_pulls() -> None:
    r, zeros = np.linspace(-5, 5, 500), np.zeros(500)
    losses: dict[str, Loss] = {
        tr("quadratique", "squared"): squared_loss,
        tr("absolue", "absolute"): absolute_loss,
        "Huber": huber_loss,
        "log-cosh": log_cosh_loss,
    }
    _, (left, right) = plt.subplots(1, 2, figsize=(10, 3.4))
    for name, loss_fn in losses.items():
        left.plot(r, loss_fn(r, zeros), label=name)
        right.plot(r, pseudo_residuals(loss_fn, r, zeros))
    left.set(title=tr(r"Perte $\ell$", r"Loss $\ell$"), xlabel="$r$")
    right.set(title=tr("Pseudo-résidu $-g$", "Pseudo-residual $-g$"), xlabel="$r$")
    left.legend()


# %% text see_pulls if figure_pulls
# %% exercise best_constant
# %% text constants if figure_constants
# %% code figure_constants
@experiment(
    "squared_loss",
    "absolute_loss",
    "huber_loss",
    "quantile_loss",  # if quantile_loss
    "best_constant",
)
def figure_constants() -> None:
    visits = load_dataset("rand_hie")[1][-1000:]
    losses: dict[str, Loss] = {
        tr("absolue", "absolute"): absolute_loss,
        "Huber, δ = 3": partial(huber_loss, delta=3.0),
        tr("quadratique", "squared"): squared_loss,
        "quantile, α = 0.9": partial(quantile_loss, alpha=0.9),  # if quantile_loss
    }
    _, ax = plt.subplots(figsize=(8, 3.4))
    ax.hist(visits, bins=range(int(visits.max()) + 2), align="left", color="0.8")
    for i, (name, loss_fn) in enumerate(losses.items()):
        c = float(best_constant(loss_fn, visits))
        ax.axvline(c, color=f"C{i}", label=f"{name} → {c:.1f}")
    ax.set_xlabel(tr("visites chez le médecin en un an", "visits to a doctor in a year"))
    ax.set_ylabel(tr("personnes", "people"))
    ax.legend(title=tr("meilleure constante", "best constant"))


# %% text see_constants if figure_constants
# %% text part_loop if fit
# %% exercise FunctionalGradientBoosting
# %% text stages if figure_stages
# %% code figure_stages
@experiment("squared_loss", "pseudo_residuals", "fit", "predict_at_stage")
def figure_stages() -> None:
    model = boost_trees(squared_loss, n_iterations=101)
    _, (top, bottom) = plt.subplots(2, 5, figsize=(13, 5), sharex=True, sharey=True)
    for m, above, below in zip((0, 1, 5, 20, 100), top, bottom, strict=True):
        draw_wave(above, f"$f_{{{m}}}$", model.predict_at_stage(X_grid, m))
        pulls = pseudo_residuals(squared_loss, y_train, model.predict_at_stage(X_train, m))
        below.plot(X_train, pulls, ".", color="C3", markersize=4, label="$-g_i$")
        below.plot(X_grid, model.models[m].predict(X_grid), color="C2", label="$F_{m+1}$")
        below.set(title=f"$F_{{{m + 1}}}$", xlabel="$x$")
        above.set(xlabel="")
    top[0].set(ylabel="$y$")
    bottom[0].set(ylabel=tr("pseudo-résidu", "pseudo-residual"))
    top[-1].legend(fontsize=8)
    bottom[-1].legend(fontsize=8)


# %% text see_stages if figure_stages
# %% code figure_descent
@experiment("squared_loss", "fit")
def figure_descent() -> None:
    _, ax = plt.subplots(figsize=(7, 3.2))
    ax.semilogy(boost_trees(squared_loss).train_losses, label=tr("entraînement", "training"))
    ax.axhline(0.2**2 / 2, color="k", linestyle="--", label=tr("bruit, σ²/2", "noise, σ²/2"))
    ax.set(xlabel=tr("étape $m$", "stage $m$"), ylabel=tr("perte moyenne", "mean loss"))
    ax.legend()


# %% text see_descent if figure_descent
# %% text learners if figure_learners
# %% code figure_learners
@experiment("squared_loss", "fit", "predict")
def figure_learners() -> None:
    from sklearn.linear_model import Ridge
    from sklearn.neighbors import KNeighborsRegressor

    learners = {
        tr("arbre, profondeur 2", "tree, depth 2"): DecisionTreeRegressor(max_depth=2),
        tr("arbre, profondeur 4", "tree, depth 4"): DecisionTreeRegressor(max_depth=4),
        "ridge": Ridge(alpha=1.0),
        tr("10 plus proches voisins", "10 nearest neighbours"): KNeighborsRegressor(10),
    }
    _, axes = plt.subplot_mosaic("ABCD;LLLL", figsize=(12, 6))
    for key, (name, learner) in zip("ABCD", learners.items(), strict=True):
        model = FunctionalGradientBoosting(squared_loss, learner, 80).fit(X_train, y_train)
        draw_wave(axes[key], name, model.predict(X_grid))
        axes["L"].semilogy(model.train_losses, label=name)
    axes["L"].axhline(0.2**2 / 2, color="k", linestyle="--", label=tr("bruit", "noise"))
    axes["L"].set_xlabel(tr("étape $m$", "stage $m$"))
    axes["L"].set_ylabel(tr("perte d’entraînement", "training loss"))
    axes["L"].legend(fontsize=9, loc="lower left")


# %% text see_learners if figure_learners
# %% question q1 if figure_learners
# %% text outliers if figure_outliers
# %% code figure_outliers
@experiment("squared_loss", "absolute_loss", "huber_loss", "log_cosh_loss", "fit", "predict")
def figure_outliers() -> None:
    spoilt, y = [15, 45, 75], y_train.copy()
    y[spoilt] = [8.0, -7.0, 7.0]
    losses: dict[str, Loss] = {
        tr("quadratique", "squared"): squared_loss,
        tr("absolue", "absolute"): absolute_loss,
        "Huber": huber_loss,
        "log-cosh": log_cosh_loss,
    }
    _, axes = plt.subplots(1, 4, figsize=(13, 3.8), sharey=True)
    for ax, (name, loss_fn) in zip(axes, losses.items(), strict=True):
        curve = boost_trees(loss_fn, y, depth=3, n_iterations=40).predict(X_grid)
        error = np.sqrt(np.mean((curve - wave(X_grid)) ** 2))
        draw_wave(ax, f"{name}, RMSE = {error:.2f}", curve, y)
        ax.plot(X_train[spoilt], y[spoilt], "o", color="C3")
    axes[0].set(ylabel="$y$")


# %% text see_outliers if figure_outliers
# %% question q2 if figure_outliers
# %% text stopping if best_stage
# %% exercise best_stage
# %% text rates if figure_rates
# %% code figure_rates
@experiment("squared_loss", "fit", "predict", "staged_predict", "best_stage")
def figure_rates() -> None:
    fit_with = partial(boost_trees, squared_loss, n_iterations=200)
    compare_on_validation({f"ν = {rate}": fit_with(rate=rate) for rate in (1.0, 0.3, 0.1, 0.01)})


# %% text see_rates if figure_rates
# %% text depths if figure_depths
# %% code figure_depths
@experiment("squared_loss", "fit", "predict", "staged_predict", "best_stage")
def figure_depths() -> None:
    fit_with = partial(boost_trees, squared_loss, n_iterations=200)
    compare_on_validation({f"max_depth = {d}": fit_with(depth=d) for d in (1, 2, 4, 8)})


# %% text see_depths if figure_depths
# %% question q3 if figure_rates and figure_depths
# %% text classification if figure_classification
# %% code figure_classification
@experiment("logistic_loss", "fit", "predict", "staged_predict")
def figure_classification() -> None:
    X, X_test, y, y_test = split_tumours()
    tree = DecisionTreeRegressor(max_depth=2, random_state=0)
    model = FunctionalGradientBoosting(logistic_loss, tree, 150, 1.0).fit(X, y)
    held_out = [logistic_loss(y_test, f).mean() for f in model.staged_predict(X_test)]
    scores = model.predict(X_test)
    accuracy = np.mean((scores > 0) == y_test)

    _, (left, right) = plt.subplots(1, 2, figsize=(10, 3.5))
    left.plot(model.train_losses, label=tr("entraînement", "training"))
    left.plot(range(1, len(held_out) + 1), held_out, label="test")
    left.set(xlabel=tr("étape $m$", "stage $m$"), ylabel=tr("perte moyenne", "mean loss"))
    left.set_title(f"$f_0$ = {model.f0:.3f}")
    left.legend()
    by_class = [np.asarray(jax.nn.sigmoid(scores[y_test == label])) for label in (0, 1)]
    names = [tr("maligne", "malignant"), tr("bénigne", "benign")]
    right.hist(by_class, bins=10, range=(0, 1), color=["C3", "C0"], label=names)
    right.set_xlabel(tr("probabilité prédite d’être bénigne", "predicted probability of benign"))
    right.set_title(tr(f"exactitude (test) : {accuracy:.0%}", f"test accuracy: {accuracy:.0%}"))
    right.legend()


# %% text see_classification if figure_classification
# %% text part_newton if leaf_weight or split_gain or make_objective or prediction_interval
# %% exercise leaf_weight
# %% exercise split_gain
# %% exercise make_objective
# %% text newton if match_xgboost
# %% code match_xgboost
def grow_tree(X: Array, g: Array, h: Array, depth: int) -> Callable[[Array], Array]:
    if depth > 0:
        # fr: Chaque colonne triée, les sommes cumulées donnent G et H à gauche de chaque coupe.
        # en: With each column sorted, running sums give G and H on the left of every cut.
        order = np.argsort(X, axis=0)
        values, G, H = np.sort(X, axis=0), g[order].cumsum(axis=0), h[order].cumsum(axis=0)
        gains = np.asarray(split_gain(G, H, G[-1] - G, H[-1] - H))
        gains = np.where(values[:-1] < values[1:], gains[:-1], 0.0)
        row, column = np.unravel_index(gains.argmax(), gains.shape)
        if gains[row, column] > 0:
            # fr: Chaque enfant ne garde que les g et les h de ses propres exemples.
            # en: Each child keeps the g and h of its own samples only.
            cut = values[row, column]
            sides = X[:, column] <= cut, X[:, column] > cut
            left, right = (grow_tree(X, g * side, h * side, depth - 1) for side in sides)
            return lambda X: np.where(X[:, column] <= cut, left(X), right(X))
    return lambda X: np.full(len(X), leaf_weight(g.sum(), h.sum()))


def newton_boost(objective: Any, X: Array, y: Array, n_trees: int, rate: float) -> Array:
    scores = np.zeros(len(y))
    for _ in range(n_trees):
        g, h = map(np.asarray, objective(y, scores))
        scores = scores + rate * grow_tree(X, g, h, depth=2)(X)
    return scores


@experiment("logistic_loss", "leaf_weight", "split_gain", "make_objective", library="xgboost")
def match_xgboost() -> None:
    X, _, y, _ = split_tumours()
    ours = newton_boost(make_objective(logistic_loss), X, y, n_trees=20, rate=0.3)

    from xgboost import XGBClassifier

    settings = {"tree_method": "exact", "min_child_weight": 0, "base_score": 0.5, "n_jobs": 1}
    library = XGBClassifier(n_estimators=20, learning_rate=0.3, max_depth=2, **settings)
    theirs = library.fit(X, y).predict(X, output_margin=True)

    _, ax = plt.subplots(figsize=(4.6, 4))
    ax.axline((0, 0), slope=1, color="0.7")
    ax.plot(theirs, ours, ".", label="scores")
    gap = np.abs(ours - theirs).max()
    ax.set_title(tr(f"plus grand écart : {gap:.0e}", f"largest gap: {gap:.0e}"))
    ax.set(xlabel="XGBoost", ylabel="newton_boost")


# %% text see_match if match_xgboost
# %% text libraries if use_libraries
# %% code use_libraries
TREE_SETTINGS: Any = {"n_estimators": 40, "learning_rate": 0.1, "max_depth": 2, "n_jobs": 1}


def compare_objectives(name: str, make_model: Callable[[Any], Any], built_in: str) -> None:
    def in_numpy(objective: Any) -> Any:
        return lambda y_true, y_pred: tuple(map(np.array, objective(y_true, y_pred)))

    X, visits = load_dataset("rand_hie")
    objectives = {
        tr("quadratique, intégré", "squared, built in"): built_in,
        "`squared_loss`": in_numpy(make_objective(squared_loss)),
        "`log_cosh_loss`": in_numpy(make_objective(log_cosh_loss, min_hessian=0.5)),
    }
    rows = []
    for label, objective in objectives.items():
        model = make_model(objective).fit(X[:1000], visits[:1000])
        errors = model.predict(X[1000:]) - visits[1000:]
        rows.append([label, f"{np.sqrt(np.mean(errors**2)):.3f}", f"{np.abs(errors).mean():.3f}"])
    show_table([name, "RMSE", "MAE"], rows)


@experiment("squared_loss", "log_cosh_loss", "make_objective", library="xgboost")
def use_xgboost() -> None:
    from xgboost import XGBRegressor

    make_model = partial(XGBRegressor, base_score=0.0, **TREE_SETTINGS)
    compare_objectives("XGBoost", lambda o: make_model(objective=o), "reg:squarederror")


@experiment("squared_loss", "log_cosh_loss", "make_objective", library="lightgbm")
def use_lightgbm() -> None:
    import warnings

    from lightgbm import LGBMRegressor

    # fr: LightGBM nomme parfois les colonnes, puis signale que les nôtres n’ont pas de nom.
    # en: Some versions of LightGBM name the columns, then warn that ours have no names.
    warnings.filterwarnings("ignore", "X does not have valid feature names")

    make_model = partial(LGBMRegressor, boost_from_average=False, verbose=-1, **TREE_SETTINGS)
    compare_objectives("LightGBM", lambda o: make_model(objective=o), "regression")


@experiment("squared_loss", "log_cosh_loss", "make_objective", library="catboost")
def use_catboost() -> None:
    import warnings

    from catboost import CatBoostRegressor

    # fr: CatBoost prévient qu’il ne peut pas compiler notre objectif : c’est sans conséquence.
    # en: CatBoost warns that it cannot compile our objective, which does no harm.
    warnings.filterwarnings("ignore", category=UserWarning, module="catboost")

    class Adapter:
        def __init__(self, objective: Any) -> None:
            self.objective = objective

        def calc_ders_range(self, approxes: Array, targets: Array, weights: Array) -> list:
            # fr: CatBoost maximise : il attend les dérivées de −ℓ, une paire par exemple.
            # en: CatBoost maximises: it expects the derivatives of −ℓ, one pair a sample.
            g, h = self.objective(np.array(targets), np.array(approxes))
            return list(zip(-g, -h, strict=True))

    def make_model(objective: Any) -> Any:
        return CatBoostRegressor(
            loss_function=Adapter(objective) if callable(objective) else objective,
            eval_metric="RMSE",
            iterations=40,
            learning_rate=0.1,
            depth=2,
            boost_from_average=False,
            thread_count=1,
            silent=True,
            allow_writing_files=False,
        )

    compare_objectives("CatBoost", make_model, "RMSE")


# %% text see_libraries if use_libraries
# %% text intervals if prediction_interval
# %% exercise prediction_interval
# %% text chain_rule if figure_engel
# %% code figure_engel
@experiment("log_cosh_quantile_loss", "fit", "predict", "prediction_interval")
def figure_engel() -> None:
    from sklearn.linear_model import LinearRegression

    X, y = load_dataset("engel")
    rows = np.random.default_rng(0).permutation(len(y))
    train, test = rows[:150], rows[150:][np.argsort(X[rows[150:], 0])]
    income, food = X[test, 0], y[test]
    losses = {
        tr("vrai gradient", "true gradient"): log_cosh_quantile_loss,
        tr("sans le facteur w", "without the factor w"): without_chain_rule,
    }
    _, axes = plt.subplots(1, 2, figsize=(11, 4), sharey=True)
    for ax, (name, loss_fn) in zip(axes, losses.items(), strict=True):
        make_model = quantile_boosters(loss_fn, LinearRegression(), n_iterations=200, step=50)
        lower, upper = prediction_interval(make_model, X[train], y[train], X[test], coverage=0.9)
        outside = np.asarray((food < lower) | (food > upper))
        ax.fill_between(income, lower, upper, color="C1", alpha=0.25)
        ax.plot(income, np.c_[lower, upper], color="C1", linewidth=1.5, zorder=3)
        ax.plot(income[~outside], food[~outside], ".", color="C0", label=tr("dedans", "inside"))
        ax.plot(income[outside], food[outside], "x", color="C3", label=tr("dehors", "outside"))
        width = tr("largeur moyenne", "mean width") + f" {np.mean(upper - lower):.0f} francs"
        ax.set_title(f"{name} → {1 - outside.mean():.0%}\n{width}")
        ax.set_xlabel(tr("revenu (francs belges)", "income (Belgian francs)"))
    axes[0].set_ylabel(tr("dépenses de nourriture", "spending on food"))
    axes[0].legend(loc="upper left")


# %% text see_engel if figure_engel
# %% text units if figure_coverage
# %% code figure_coverage if figure_engel
@experiment("log_cosh_quantile_loss", "best_constant")
def figure_coverage() -> None:
    rng, sigmas = np.random.default_rng(0), [0.2, 1, 10, 100, 1000]
    noise, held_out = rng.normal(size=4000), rng.normal(size=20_000)
    losses: dict[str, Any] = {
        tr("vrai gradient", "true gradient"): log_cosh_quantile_loss,
        tr("sans le facteur w", "without the factor w"): without_chain_rule,
    }
    _, ax = plt.subplots(figsize=(7, 3.5))
    for name, loss_fn in losses.items():
        ends = [jax.jit(partial(loss_fn, alpha=alpha)) for alpha in (0.05, 0.95)]
        coverages = []
        for sigma in sigmas:
            lower, upper = (float(best_constant(end, sigma * noise)) / sigma for end in ends)
            coverages.append(100 * np.mean((lower <= held_out) & (held_out <= upper)))
        ax.semilogx(sigmas, coverages, "o-", label=name)
    ax.axhline(90, color="k", linestyle="--", linewidth=1)
    ax.set_xlabel(tr("écart type σ du bruit", "standard deviation σ of the noise"))
    ax.set(ylabel=tr("couverture (%)", "coverage (%)"), ylim=(-2, 102))
    ax.legend()


# %% text see_coverage if figure_coverage
# %% text visits if table_visits
# %% code table_visits
@experiment("log_cosh_quantile_loss", "fit", "predict", "prediction_interval")
def table_visits() -> None:
    X, visits = load_dataset("rand_hie")
    spread = 100 * (visits + np.random.default_rng(0).uniform(size=len(visits)))
    tree = DecisionTreeRegressor(max_depth=2, min_samples_leaf=100, random_state=0)
    rows = []
    for name, y in {"`visits`": visits, "`100 * (visits + U)`": spread}.items():
        make_model = quantile_boosters(log_cosh_quantile_loss, tree, 60, step=0.1 * y.std())
        lower, upper = prediction_interval(make_model, X[:1000], y[:1000], X[1000:], coverage=0.9)
        below, above = np.mean(y[1000:] < lower), np.mean(y[1000:] > upper)
        rows.append([name, *(f"{share:.1%}" for share in (below, 1 - below - above, above))])
    sides = [tr("dessous", "below"), tr("dedans", "inside"), tr("dessus", "above")]
    show_table([tr("cible", "target"), *sides], rows)


# %% text see_visits if table_visits
# %% question q4 if figure_engel and figure_coverage
# %% text part_beyond if leaf_values or fit_subsample or interval_coverage or conformal_interval
# %% text line_search if leaf_values
# %% exercise leaf_values
# %% text two_searches if figure_line_search
# %% code figure_line_search
@experiment("absolute_loss", "quantile_loss", "pseudo_residuals", "leaf_values")
def figure_line_search() -> None:
    from sklearn.ensemble import GradientBoostingRegressor

    X, y = load_dataset("engel")
    _, (left, right) = plt.subplots(1, 2, figsize=(10, 3.8))

    settings = {"n_estimators": 10, "learning_rate": 0.3, "max_depth": 2, "random_state": 0}
    library = GradientBoostingRegressor(loss="quantile", alpha=0.777, init="zero", **settings)
    f_hat, ours, theirs = np.zeros(len(y)), [], []
    for (tree,) in library.fit(X, y).estimators_:
        values = leaf_values(partial(quantile_loss, alpha=0.777), y, f_hat, tree.apply(X))
        ours += [float(value) for value in values.values()]
        theirs += [tree.tree_.value[leaf].item() for leaf in values]
        f_hat = f_hat + 0.3 * tree.predict(X)
    gap = np.abs(np.subtract(ours, theirs)).max()
    left.axline((0, 0), slope=1, color="0.7")
    left.plot(theirs, ours, ".")
    left.set(xlabel="scikit-learn", ylabel="leaf_values")
    left.set_title(tr(f"plus grand écart : {gap:.0e}", f"largest gap: {gap:.0e}"))

    names = tr("sans recherche", "no line search"), tr("avec recherche", "line search")
    for name, search in zip(names, (False, True), strict=True):
        f_hat, losses = np.full(len(y), np.median(y)), []
        for _ in range(21):
            losses.append(np.mean(absolute_loss(y, f_hat)))
            pulls = np.array(pseudo_residuals(absolute_loss, y, f_hat))
            tree = DecisionTreeRegressor(max_depth=2, random_state=0).fit(X, pulls)
            steps = tree.predict(X)
            if search:
                values = leaf_values(absolute_loss, y, f_hat, tree.apply(X))
                steps = np.array([values[leaf] for leaf in tree.apply(X)])
            f_hat = f_hat + 0.3 * steps
        right.plot(losses, label=name)
    right.set(xlabel=tr("étape $m$", "stage $m$"), xticks=range(0, 21, 5), ylim=(0, None))
    right.set_ylabel(tr("perte d’entraînement (francs)", "training loss (francs)"))
    right.legend()


# %% text see_line_search if figure_line_search
# %% text subsampling if fit_subsample
# %% exercise fit_subsample
# %% code figure_subsampling
@experiment("fit_subsample")
def figure_subsampling() -> None:
    def validation_curve(fraction: float, seed: int) -> Array:
        rng, tree = np.random.default_rng(seed), DecisionTreeRegressor(max_depth=6, random_state=0)
        train, valid, curve = np.full(100, y_train.mean()), np.full(500, y_train.mean()), []
        for _ in range(100):
            model, _ = fit_subsample(tree, X_train, y_train - train, fraction, rng)
            train, valid = (
                train + 0.1 * model.predict(X_train),
                valid + 0.1 * model.predict(X_valid),
            )
            curve.append(np.mean(np.square(y_valid - valid)) / 2)
        return curve

    _, ax = plt.subplots(figsize=(7, 3.6))
    for fraction in (1.0, 0.5, 0.2):
        curve = np.mean([validation_curve(fraction, seed) for seed in range(5)], axis=0)
        ax.plot(range(10, 101), curve[9:], label=f"fraction = {fraction}, min = {curve.min():.4f}")
    ax.set(xlabel=tr("étape $m$", "stage $m$"), ylabel=tr("perte de validation", "validation loss"))
    ax.legend()


# %% text see_subsampling if figure_subsampling
# %% text conformal if interval_coverage or conformal_interval
# %% exercise interval_coverage
# %% exercise conformal_interval
# %% text calibration if figure_conformal
# %% code figure_conformal
@experiment("prediction_interval", "interval_coverage", "conformal_interval")
def figure_conformal() -> None:
    from sklearn.ensemble import GradientBoostingRegressor

    def make_model(alpha: float) -> Any:
        return GradientBoostingRegressor(loss="quantile", alpha=alpha, max_depth=4, random_state=0)

    rng = np.random.default_rng(0)
    X = rng.uniform(0, 2 * np.pi, (30_300, 1))
    y = wave(X) + rng.normal(0, 0.05 + 0.15 * X[:, 0])
    lower, upper = map(np.asarray, prediction_interval(make_model, X[:300], y[:300], X))
    pool, test = np.arange(300, 20_300), 20_300 + np.argsort(X[20_300:, 0])
    x, middle = X[test, 0], (lower + upper) / 2
    bands = {
        tr("largeur constante", "constant width"): (middle - 0.5, middle + 0.5),
        "quantiles": (lower, upper),
    }

    def calibrated(low: Array, high: Array, n: int) -> Array:
        rows = rng.choice(pool, n, replace=False)
        return conformal_interval(y[rows], low[rows], high[rows], low[test], high[test])

    _, axes = plt.subplot_mosaic("AB;HH", figsize=(11, 7))
    for key, (name, (low, high)) in zip("AB", bands.items(), strict=True):
        ends = np.array(calibrated(low, high, n=500))
        before = interval_coverage(y[test], low[test], high[test])
        after, first, last = (
            interval_coverage(y[test][part], *ends[:, part]) for part in (x >= 0, x < 1, x > 5)
        )
        axes[key].plot(x[::20], y[test][::20], ".", color="0.5", markersize=3)
        axes[key].fill_between(x, *ends, alpha=0.3)
        title = f"{name}, {before:.0%} → {after:.0%}\nx < 1 → {first:.0%}, x > 5 → {last:.0%}"
        axes[key].set(title=title, xlabel="$x$", ylim=(-4, 3))
    for n in (19, 500):
        draws = [interval_coverage(y[test], *calibrated(lower, upper, n)) for _ in range(500)]
        label = f"n = {n}, " + tr("moyenne", "mean") + f" {np.mean(draws):.1%}"
        axes["H"].hist(100 * np.array(draws), bins=range(55, 101), alpha=0.6, label=label)
    axes["H"].set(xlabel=tr("couverture (%)", "coverage (%)"), ylabel=tr("tirages", "draws"))
    axes["H"].legend(loc="upper left")


# %% text see_conformal if figure_conformal
# %% question q5 if figure_conformal
# %% text recap
# %% text hand_in
# %% code summary
check.summary()

# %% text further
