"""A right answer put wherever the student's own would be found."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial, wraps
from pathlib import Path
from typing import Any


class StandIn:
    def __init__(
        self,
        owner: str | None,
        name: str,
        right: Callable[..., Any],
        exercises: list[str],
        helpers: list[str],  # of which the student's answer is only another name
    ) -> None:
        self.owner, self.name, self.exercises, self.helpers = owner, name, exercises, helpers
        expected = self.signature = inspect.signature(right)  # then that of the student's latest
        self.folder = str(Path.cwd())  # which holds the student's own modules

        @wraps(right)
        def function(*args: Any, **kwargs: Any) -> Any:
            try:
                expected.bind(*args, **kwargs)
            except TypeError:  # later code may use the student's own parameters, or their names
                given = self.signature.bind(*args, **kwargs).arguments
                return right(*list(given.values())[: len(expected.parameters)])
            return right(*args, **kwargs)

        self.function = function

    def install(self, names: dict[str, Any]) -> None:
        """Also under its aliases, and for a method in its bases and as a plain function."""
        for helper in self.helpers:
            if names.get(helper, self.function) is not self.function:
                self._take_over(names[helper], names, names)
                names[helper] = self.function
        owner = names.get(self.owner or "")
        family = owner.__mro__ if isinstance(owner, type) else ()
        classes = [c for c in family if c is owner or c.__module__ == names["__name__"]]
        places: list[tuple[Any, Any]] = [(vars(c), partial(setattr, c)) for c in classes]
        for bound, bind in [(names, names.__setitem__), *places]:
            own = bound.get(self.name)
            if own is not self.function and self._take_over(own, bound, names):
                for alias in [n for n in bound if bound[n] is own and n not in self.exercises]:
                    bind(alias, self.function)
            if callable(own) or self.owner is None:
                bind(self.name, self.function)
        if classes:
            setattr(owner, self.name, self.function)

    def _take_over(self, own: Any, bound: Mapping[str, Any], names: dict[str, Any]) -> bool:
        """Whether the student wrote `own`. If so it now calls the right one, whoever holds it."""
        is_shared = any(bound.get(other) is own for other in self.exercises if other != self.name)
        if getattr(inner := inspect.unwrap(own), "__name__", "") == self.name:
            own = inner  # as under @jax.jit
        if not inspect.isfunction(own):
            return False
        if own.__globals__ is not names and not own.__code__.co_filename.startswith(self.folder):
            return False
        if own.__code__ is not _forward.__code__:
            self.signature = inspect.signature(own)
        if not (is_shared or own.__closure__):
            own.__code__, own.__kwdefaults__ = _forward.__code__, {"_to": self.function}
        return True


def _forward(*args: Any, _to: Any, **kwargs: Any) -> Any:
    return _to(*args, **kwargs)
