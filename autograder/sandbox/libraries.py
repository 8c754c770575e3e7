"""Let a submission import the same packages, whatever else is installed."""

import builtins
import importlib
import inspect
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any


def limit_imports(allowed: Iterable[str], folder: Path) -> None:
    """For the notebook and for the student's modules in `folder`. Libraries stay free."""
    known = {*allowed, *sys.stdlib_module_names, "__main__"}

    def is_allowed(package: str) -> bool:
        is_own = (folder / f"{package}.py").exists() or (folder / package).is_dir()
        is_made = package in sys.modules and not hasattr(sys.modules[package], "__file__")
        return is_own or is_made

    def guarded(load: Callable[..., Any]) -> Callable[..., Any]:
        def checked(name: str, *args: Any, **kwargs: Any) -> Any:
            package = name.partition(".")[0]
            if package not in known and (frame := inspect.currentframe()) and frame.f_back:
                caller = frame.f_back.f_globals
                is_student = str(caller.get("__file__", folder)).startswith(str(folder))
                if is_student and package and not is_allowed(package):
                    raise ModuleNotFoundError(f"No module named {package!r}", name=package)
            return load(name, *args, **kwargs)

        return checked

    builtins.__import__ = guarded(builtins.__import__)
    importlib.import_module = guarded(importlib.import_module)
