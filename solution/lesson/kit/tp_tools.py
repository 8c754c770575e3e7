"""What the lesson's given cells import. It travels inside selfcheck.pyz, with the datasets."""

import pkgutil
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import Markdown, display

NOTES = {
    "fr": {
        "waiting": "⏸ Cette expérience attend {}. Relancez-la ensuite.",
        "missing": "⏸ Exécutez d’abord la cellule de {}, puis relancez celle-ci.",
        "endless": "⏸ La vérification de {} ne s’est pas terminée. Reprenez son `check`, puis"
        " relancez cette expérience.",
        "doubtful": "⚠ Reste à corriger\u00a0: {}. Ce résultat peut donc être faux.",
        "wrong": "Reste à corriger\u00a0: {}. Son `check` vous en dira plus.",
        "error": "✗ Cette expérience s’arrête sur une erreur. Corrigez-la, puis relancez la"
        " cellule.\n\n```\n{}\n```",
        "interrupted": "⏸ Expérience interrompue. Si elle est lente, cherchez une boucle Python"
        " sur les exemples dans vos réponses.\n\n```\n{}\n```",
        "library": "⏸ Cette expérience demande `{0}`. Exécutez `%pip install {0}` dans une"
        " nouvelle cellule, ou passez à la suite\u00a0: aucun point n’en dépend.",
    },
    "en": {
        "waiting": "⏸ This experiment is waiting for {}. Run it again afterwards.",
        "missing": "⏸ First run the cell of {}, then this one again.",
        "endless": "⏸ The check of {} did not finish. Go back to its `check`, then run this"
        " experiment again.",
        "doubtful": "⚠ Still to fix: {}. So this result may be wrong.",
        "wrong": "Still to fix: {}. Its `check` will tell you more.",
        "error": "✗ This experiment stops on an error. Fix it, then run the cell again."
        "\n\n```\n{}\n```",
        "interrupted": "⏸ Experiment interrupted. If it is slow, look for a Python loop over the"
        " samples in your answers.\n\n```\n{}\n```",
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
        def run(body: Callable[[], None]) -> None:
            if not self.check.runs_experiments:  # in grading
                return
            try:
                self._run(body, needs, library)
            except KeyboardInterrupt as interrupt:
                plt.close("all")
                self._note("interrupted", self.check.trace(interrupt))

        return run

    def _run(self, body: Callable[[], None], needs: tuple[str, ...], library: str) -> None:
        try:
            if library:
                __import__(library)
        except Exception:  # absent, or installed without the system library that it loads
            self._note("library", library)
            return
        states = self.check.states(*needs)

        def those(*kinds: str) -> str:
            return ", ".join(f"`{name}`" for name, state in states.items() if state in kinds)

        if endless := those("endless", "interrupted"):
            self._note("endless", endless)
            return
        try:
            with warnings.catch_warnings():  # so that its filters end with it
                body()
        except (Exception, SystemExit) as error:
            plt.close("all")
            absent = [name for name, state in states.items() if state in ("waiting", "missing")]
            if not self.check.comes_from(error, absent):
                self._note("error", self.check.trace(error))
            for state in ("missing", "waiting", "wrong"):
                if those(state):
                    self._note(state, those(state))
        else:
            plt.show()
            if unfinished := those("waiting", "missing", "wrong"):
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
