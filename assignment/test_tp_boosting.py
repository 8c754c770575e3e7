"""`pytest` vérifie votre fichier enregistré. / `pytest` checks your saved file."""

import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE / "selfcheck.pyz"))

from selfcheck import EXERCISES, check_file  # noqa: E402


@pytest.fixture(scope="module")
def results() -> dict:
    return check_file(HERE)


@pytest.mark.parametrize("exercise", EXERCISES)
def test_exercise(results: dict, exercise: str) -> None:
    result = results[exercise]
    if result.points != result.max:
        pytest.fail(result.message, pytrace=False)
