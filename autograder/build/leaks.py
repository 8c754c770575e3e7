"""The last look at what ships: it must hold nothing that is for staff only."""

import ast
import json
import re
from collections.abc import Iterator
from io import BytesIO
from zipfile import ZipFile, is_zipfile

from ..model.course import SOLUTION, load_course
from ..model.errors import Refusal
from .reference import read_reference, split_solutions
from .sections import LESSON

# Shorter pieces, such as `return self`, turn up in any code and give nothing away.
SHORTEST_LINE, SHORTEST_SENTENCE = 20, 40


def refuse_leaks(files: dict[str, bytes]) -> None:
    secrets = {_squeeze(secret): (kind, secret) for kind, secret in _secrets()}
    for name, content in files.items():
        for place, text in _texts(name, content):
            squeezed = _squeeze(text)
            for needle, (kind, secret) in secrets.items():
                if needle in squeezed:
                    raise Refusal(f"{place} would give away {kind}: {secret.strip()}")


def _secrets() -> Iterator[tuple[str, str]]:
    yield "the grading seed", str(load_course().seed)

    given, hidden = split_solutions(read_reference())
    code = {"a solution line": hidden.splitlines()}
    for path in sorted((SOLUTION / "mistakes").glob("*.py")):
        code[f"a known mistake of {path.name}"] = _formulas(path.read_text("utf-8-sig"))
    for kind, lines in code.items():
        for line in lines:
            if len(_squeeze(line)) >= SHORTEST_LINE and _squeeze(line) not in _squeeze(given):
                yield kind, line

    marking = (LESSON / "marking.md").read_text(encoding="utf-8-sig")
    for sentence in re.split(r"[.?!]\s|\n\n|\n- |\|", marking):
        if len(_squeeze(sentence)) >= SHORTEST_SENTENCE:
            yield "a model answer or its marking guide", " ".join(sentence.split())


def _formulas(code: str) -> list[str]:
    """The parts of a module that compute something: not its imports, signatures or docstrings."""
    return [
        ast.get_source_segment(code, node) or ""
        for node in ast.walk(ast.parse(code))
        if isinstance(node, ast.Return | ast.Lambda)
    ]


def _texts(name: str, content: bytes) -> Iterator[tuple[str, str]]:
    if is_zipfile(BytesIO(content)):
        with ZipFile(BytesIO(content)) as archive:
            for member in archive.namelist():
                yield from _texts(f"{name}/{member}", archive.read(member))
        return
    yield name, content.decode("utf-8", errors="ignore")
    if name.endswith((".ipynb", ".json")):  # where quotes, accents and line ends are escaped
        yield name, "".join(_strings(json.loads(content)))


def _strings(data: object) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _strings(item)


def _squeeze(text: str) -> str:
    return re.sub(r"[\s_]", "", text)
