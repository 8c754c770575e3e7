"""What the lesson's given cells import. It travels inside selfcheck.pyz, with the datasets."""

import pkgutil
import traceback
from collections.abc import Callable, Iterable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import Markdown, display

NOTES = {
    "fr": {
        "waiting": "⏸ Cette expérience attend {}. Relancez-la ensuite.",
        "doubtful": "⚠ Reste à corriger : {}. Ce résultat peut donc différer du texte qui suit.",
        "library": "⏸ Cette expérience demande `{0}`. Exécutez `%pip install {0}` dans une"
        " nouvelle cellule, ou passez à la suite : aucun point n’en dépend.",
    },
    "en": {
        "waiting": "⏸ This experiment is waiting for {}. Run it again afterwards.",
        "doubtful": "⚠ Still to fix: {}. So this result may differ from the text below.",
        "library": "⏸ This experiment needs `{0}`. Run `%pip install {0}` in a new cell, or move"
        " on: no points depend on it.",
    },
}


class Experiments:
    """`@experiment("fit")` runs the function below it at once, and never stops "Run all".

    An answer that is wrong in a corner still gets its figure, which a written question may need.
    Being a function, an experiment cannot rebind a name that an answer uses.
    """

    def __init__(self, check: Any, language: str) -> None:
        self.check, self.notes = check, NOTES[language]

    def __call__(self, *needs: str, library: str = "") -> Callable[[Callable[[], None]], None]:
        return lambda body: self._run(body, needs, library)

    def _run(self, body: Callable[[], None], needs: tuple[str, ...], library: str) -> None:
        if not getattr(self.check, "runs_experiments", True):
            return
        try:
            if library:
                __import__(library)
        except Exception:  # absent, or installed without the system library that it loads
            self._note("library", library)
            return
        unfinished = ", ".join(f"`{name}`" for name in needs if not self.check.passes(name))
        try:
            body()
        except Exception:
            plt.close("all")
            if unfinished:
                self._note("waiting", unfinished)
            else:
                traceback.print_exc()
        else:
            plt.show()
            if unfinished:
                self._note("doubtful", unfinished)

    def _note(self, key: str, subject: str) -> None:
        display(Markdown(self.notes[key].format(subject)))


def load_dataset(name: str) -> tuple[np.ndarray, np.ndarray]:
    """X and y. The target is the file's last column."""
    text = (pkgutil.get_data(__name__, f"data/{name}.csv") or b"").decode("utf-8")
    columns = np.loadtxt(text.splitlines(), delimiter=",", skiprows=1)
    return columns[:, :-1], columns[:, -1]


def show_table(header: list[str], rows: Iterable[Iterable[object]]) -> None:
    lines = [header, ["---"] * len(header), *rows]
    display(Markdown("\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)))
