"""Probes of the booster. Predictions are asked of one whose `f0` and `models` we set."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

from autograder.sandbox.workspace import NotDefined, Workspace

from ..probe_loss import Described, probe_loss
from .arguments import invoke, numbers
from .learners import LEARNERS, recording
from .planting import ANY_LEARNER, BOOSTER, on_planted, planted

MOST_STAGES = 200
ANY_LOSS = probe_loss(square=0.5)


def _method(booster: Any, name: str) -> Any:
    if not hasattr(booster, name):
        raise NotDefined(name, name=name)
    return getattr(booster, name)


def constructed(work: Workspace, exercise: str, **settings: Any) -> dict[str, Any]:
    """The numeric arguments that a new booster keeps. Another probe sees to absent ones."""
    booster, _ = _construct(work, settings)
    kept = [name for name in ("n_iterations", "learning_rate") if hasattr(booster, name)]
    return {name: numbers(getattr(booster, name)) for name in kept}


def fitted(
    work: Workspace, exercise: str, X: Any, y: Any, by_keyword: bool = False, **settings: Any
) -> dict[str, Any]:
    booster, learner = _construct(work, settings, by_keyword)
    returned = invoke(_method(booster, exercise), {"X": X, "y": y}, by_keyword)
    return _inspect(booster, learner, settings, X) | {"returns_self": returned is booster}


def refitted(work: Workspace, exercise: str, X: Any, y: Any, **settings: Any) -> dict[str, Any]:
    """After a first fit to other data, and beside another booster."""
    booster, learner = _construct(work, settings)
    other_X, other_y = X[::-1] * 2, y[::-1] * 0.5 - 3
    _method(booster, exercise)(other_X, other_y)
    booster.fit(X, y)
    _construct(work, settings | {"n_iterations": 1})[0].fit(other_X, other_y)
    return _inspect(booster, learner, settings, X)


def _construct(
    work: Workspace, settings: dict[str, Any], by_keyword: bool = False
) -> tuple[Any, Any]:
    learner = LEARNERS[settings["base_learner"]]()
    return invoke(work[BOOSTER], settings | {"base_learner": learner}, by_keyword), learner


def _settings_of(learner: Any) -> tuple[type, dict[str, Any]]:
    """Its type, and its plain settings other than None."""
    plain = (int, float, str, bool)
    settings = learner.get_params().items() if hasattr(learner, "get_params") else []
    return type(learner), {k: v for k, v in settings if isinstance(v, plain)}


def _is_like(learner: Any, wanted: Any) -> bool:
    """A copy may be given a seed where the learner has none."""
    kind, settings = _settings_of(learner)
    seeds = {k for k in settings.keys() - wanted[1].keys() if k.endswith("random_state")}
    return (kind, {k: v for k, v in settings.items() if k not in seeds}) == wanted


def _inspect(booster: Any, learner: Any, settings: dict[str, Any], X: Any) -> dict[str, Any]:
    names = ["loss_fn", "base_learner", "n_iterations", "learning_rate"]
    state = {
        name: numbers(getattr(booster, name, None))
        for name in ["n_iterations", "learning_rate", "f0", "train_losses"]
    }
    wanted = _settings_of(LEARNERS[settings["base_learner"]]())
    models: Any = getattr(booster, "models", None)
    by_key = isinstance(models, dict)
    models = models.values() if isinstance(models, dict) else models
    models = list(islice(models, MOST_STAGES)) if hasattr(models, "__len__") else None
    return state | {
        "models_by_key": by_key,
        "absent": [name for name in names if not hasattr(booster, name)],
        "keeps_learner": _is_like(getattr(booster, "base_learner", None), wanted),
        "learner_untouched": not hasattr(learner, "seen_") and _settings_of(learner) == wanted,
        "distinct": len(set(map(id, models or []))) == len(models or []),
        "models": models and _inspect_models(models, wanted, X),
    }


def _inspect_models(models: list[Any], wanted: Any, X: Any) -> list[dict[str, Any]]:
    """One learner that was fitted again and again shows each of its fits."""
    history = getattr(models[0], "history_", [])[-len(models) :]
    if len(history) < len(models) or any(model is not models[0] for model in models):
        return [_inspect_model(model, wanted, X) for model in models]
    return [
        _inspect_model(models[0], wanted, X) | fit | {"now": fit["prediction"]} for fit in history
    ]


def _inspect_model(model: Any, wanted: Any, X: Any) -> dict[str, Any]:
    if not hasattr(model, "seen_"):
        return {"copy": False, "fitted": False, "is_learner": type(model) is wanted[0]}
    now = numbers(model.predict(X))
    return model.seen_ | {"copy": _is_like(model, wanted), "fitted": True, "now": now}


def _predict(
    booster: Any,
    exercise: str,
    X: Any,
    stage: dict[str, int],
    by_keyword: bool = False,
    each: Callable[[Any], Any] = numbers,
) -> Any:
    result = invoke(_method(booster, exercise), {"X": X} | stage, by_keyword)
    if exercise == "staged_predict" and result is not None:
        result = [each(prediction) for prediction in islice(result, MOST_STAGES)]
    return numbers(result)


def prediction(
    work: Workspace,
    exercise: str,
    f0: float,
    learning_rate: float,
    models: Described,
    X: Any,
    by_keyword: bool = False,
    each: Callable[[Any], Any] = numbers,
    **stage: Any,
) -> Any:
    state = {"f0": f0, "learning_rate": learning_rate, "models": models}
    use = partial(_predict, exercise=exercise, X=X, stage=stage, by_keyword=by_keyword, each=each)
    return on_planted(use, work, state, X)


def prediction_after_fit(
    work: Workspace,
    exercise: str,
    f0: float,
    learning_rate: float,
    models: Described,
    X: Any,
    **stage: Any,
) -> Any:
    use = partial(_predict, exercise=exercise, X=X, stage=stage)
    return use(planted(work, X, f0, learning_rate, models, fit_first=True, used_before=use))


def prediction_after_another(
    work: Workspace,
    exercise: str,
    f0: float,
    learning_rate: float,
    models: Described,
    X: Any,
    **stage: Any,
) -> Any:
    """A classifier, used before or meanwhile on other rows, and on the same buffer."""

    def use(booster: Any) -> Any:
        booster.loss_fn = work.names.get("logistic_loss", booster.loss_fn)
        buffer = X + 1
        _predict(booster, exercise, buffer, stage)
        _predict(booster, exercise, buffer, dict.fromkeys(stage, 1))
        buffer[:] = X
        if exercise != "staged_predict":
            return _predict(booster, exercise, buffer, stage)
        in_step = zip(booster.staged_predict(buffer), booster.staged_predict(X - 1), strict=False)
        return numbers([numbers(stage) for stage, _ in islice(in_step, MOST_STAGES)])

    return on_planted(use, work, {"f0": f0, "learning_rate": learning_rate, "models": models}, X)


def after_own_fit(
    work: Workspace, exercise: str, X: Any, y: Any, learning_rate: float, X_new: Any
) -> dict[str, Any]:
    """An answer's result on its own booster, and what each model met on the way."""
    settings = {"loss_fn": ANY_LOSS, "base_learner": ANY_LEARNER, "n_iterations": 4}
    booster, _ = _construct(work, settings | {"learning_rate": learning_rate})
    with recording() as models:
        booster.fit(X, y)
    run = {
        "targets": numbers([model.seen_["target"] for model in models]),
        "fitted": numbers([model.seen_["prediction"] for model in models]),
        "new": numbers([model.predict(X_new) for model in models]),
    }
    if exercise == "predict_at_stage":
        stages = [booster.predict_at_stage(X_new, stage) for stage in range(len(models) + 1)]
        return run | {"result": numbers(stages)}
    return run | {"result": _predict(booster, exercise, X_new, {}, each=lambda stage: stage)}


def best_stage_of(
    work: Workspace, exercise: str, X_val: Any, y_val: Any, by_keyword: bool = False, **state: Any
) -> Any:
    def use(model: Any) -> Any:
        inputs = {"model": model, "X_val": X_val, "y_val": y_val}
        return numbers(invoke(work[exercise], inputs, by_keyword))

    return on_planted(use, work, state, X_val)


def best_stage_spares_model(
    work: Workspace, exercise: str, X_val: Any, y_val: Any, **state: Any
) -> Any:
    def use(model: Any) -> Any:
        def public_state() -> list[Any]:
            settings = [model.n_iterations, model.learning_rate, model.f0, model.loss_fn]
            return [*settings, *model.models, *model.train_losses]

        before = public_state()
        work[exercise](model, X_val, y_val)
        return public_state() == before

    return on_planted(use, work, state, X_val)


fitted_by_keyword = partial(fitted, by_keyword=True)
prediction_by_keyword = partial(prediction, by_keyword=True)
stages_once_all_produced = partial(prediction, each=lambda stage: stage)
best_stage_by_keyword = partial(best_stage_of, by_keyword=True)
