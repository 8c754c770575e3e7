"""Base learners that remember what they were fitted to. They keep scikit-learn's names."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from sklearn import linear_model, neighbors, pipeline, preprocessing, tree

from .arguments import numbers, picklable

_logs: list[list[Any]] = []


@contextmanager
def recording() -> Iterator[list[Any]]:
    """The learners fitted meanwhile, in order, wherever the answer keeps them."""
    _logs.append([])
    try:
        yield _logs[-1]
    finally:
        _logs.pop()


def remembering(kind: Any) -> Any:
    def fit(self: Any, X: Any, y: Any, **options: Any) -> Any:
        seen = {"X": numbers(X), "target": numbers(y)}
        kind.fit(self, X, y, **options)
        self.seen_ = seen | {"prediction": numbers(self.predict(X))}
        self.history_ = [*getattr(self, "history_", []), self.seen_]
        for log in _logs:
            log.append(self)
        return self

    return picklable(type(kind.__name__, (kind,), {"fit": fit}), kind.__name__)


Ridge = remembering(linear_model.Ridge)
Tree = remembering(tree.DecisionTreeRegressor)
Neighbours = remembering(neighbors.KNeighborsRegressor)
Pipeline = remembering(pipeline.Pipeline)

LEARNERS: dict[str, Callable[[], Any]] = {
    "Ridge(alpha=0.5)": lambda: Ridge(alpha=0.5),
    "DecisionTreeRegressor(max_depth=2, random_state=7)": lambda: Tree(max_depth=2, random_state=7),
    "KNeighborsRegressor(n_neighbors=2)": lambda: Neighbours(n_neighbors=2),
    "make_pipeline(StandardScaler(), Ridge(alpha=2))": lambda: Pipeline(
        [("standardscaler", preprocessing.StandardScaler()), ("ridge", linear_model.Ridge(alpha=2))]
    ),
}
