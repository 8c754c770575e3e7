"""A right answer put wherever the student's own would be found."""

import inspect
from collections.abc import Callable
from functools import partial, wraps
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
        self.own: Any = None  # the student's latest
        expected = inspect.signature(right)

        @wraps(right)
        def function(*args: Any, **kwargs: Any) -> Any:
            try:
                expected.bind(*args, **kwargs)
            except TypeError:  # later code may use the student's own parameters, or their names
                given = inspect.signature(self.own or right).bind(*args, **kwargs).arguments
                return right(*list(given.values())[: len(expected.parameters)])
            return right(*args, **kwargs)

        self.function = function

    def install(self, names: dict[str, Any]) -> None:
        """Also under its aliases, and for a method in its bases and as a plain function."""
        for helper in self.helpers:
            if names.get(helper, self.function) is not self.function:
                self.own, names[helper] = names[helper], self.function
        owner = names.get(self.owner or "")
        family = owner.__mro__ if isinstance(owner, type) else ()
        classes = [c for c in family if c is owner or c.__module__ == names["__name__"]]
        places: list[tuple[Any, Any]] = [(vars(c), partial(setattr, c)) for c in classes]
        for bound, bind in [(names, names.__setitem__), *places]:
            own = bound.get(self.name)
            if own is not self.function and getattr(own, "__globals__", None) is names:
                self.own = own
                for alias in [n for n in bound if bound[n] is own and n not in self.exercises]:
                    bind(alias, self.function)
            if callable(own) or self.owner is None:
                bind(self.name, self.function)
        if classes:
            setattr(owner, self.name, self.function)
