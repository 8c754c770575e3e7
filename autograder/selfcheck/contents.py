"""What selfcheck.pyz holds beside the engine: the settings, a public key and the properties."""

import json
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module, resources
from types import ModuleType
from typing import Any

from ..judge.key import Key, Property
from ..model.course import Course

KIT = resources.files("selfcheck")
SETTINGS = json.loads((KIT / "settings.json").read_bytes())
GIVEN_MODULES = SETTINGS.pop("given_modules")
COURSE = Course.from_settings(SETTINGS)
EXERCISES = list(COURSE.exercises)


class _NoHypothesis:
    """Students need not install Hypothesis: the key has the examples, so nothing is drawn."""

    def __getattr__(self, _: str) -> "_NoHypothesis":
        return self

    def __call__(self, *args: Any, **_: Any) -> Any:
        is_decorating_a_test = args and str(getattr(args[0], "__name__", "")).startswith("test_")
        return args[0] if is_decorating_a_test else self


@cache
def key() -> Key:
    return Key.from_bytes((KIT / "key.json").read_bytes())


def probes() -> ModuleType:
    return import_module("selfcheck.properties.probes")


def body_of(checked: Property) -> Callable[..., None]:
    return getattr(_module(checked.module), checked.name)


@cache
def _module(name: str) -> ModuleType:
    idle: Any = _NoHypothesis()
    installed, sys.modules["hypothesis"] = sys.modules.get("hypothesis"), idle
    try:
        return import_module(f"selfcheck.properties.{name}")
    finally:
        del sys.modules["hypothesis"]
        if installed:
            sys.modules["hypothesis"] = installed
