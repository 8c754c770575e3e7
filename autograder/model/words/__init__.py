"""The catalogue of all that the engine says to students, with a TOML file for each place.

An entry is `key = { fr = "...", en = "..." }`, or a table with those two keys.
"""

import tomllib
from functools import cache
from importlib import resources

LANGUAGES = ("fr", "en")


@cache
def words(place: str, language: str) -> dict[str, str]:
    """The entries of `place`.toml, in one language."""
    text = (resources.files(__name__) / f"{place}.toml").read_text(encoding="utf-8")
    return {key: entry[language] for key, entry in tomllib.loads(text).items()}
