"""A CSV file's cells, read as an LMS or a spreadsheet saved them."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from bs4.dammit import UnicodeDammit

from .errors import Refusal

MAX_MB = 20
HEADER_WITHIN = 10  # rows: a `sep=` line or a title may come first
WORKBOOK_SIGNATURES = (b"PK\3\4", b"\xd0\xcf\x11\xe0")


@dataclass
class Table:
    path: Path
    header: list[str]
    rows: list[list[str]]  # each as wide as the header

    def find(self, *titles: str) -> int | None:
        """The column that has one of these titles."""
        wanted = set(map(folded, titles))
        found = [i for i, title in enumerate(self.header) if folded(title) in wanted]
        if len(found) > 1:
            raise Refusal(f"{self.path} has the column {self.header[found[0]]!r} twice.")
        return found[0] if found else None

    def count(self, titles: Collection[str]) -> int:
        return len(set(map(folded, titles)).intersection(map(folded, self.header)))

    def require(self, *titles: str) -> int:
        if (column := self.find(*titles)) is None:
            missing = " or ".join(map(repr, titles))
            raise Refusal(f"{self.path} has no column {missing}.")
        return column

    def texts(self, *titles: str) -> list[str]:
        """A column's cells, all blank if there is no such column."""
        column = self.find(*titles)
        return ["" if column is None else row[column].strip() for row in self.rows]

    def maximum(self, cell: str, whose: str, french: bool = False) -> float:
        ambiguous = not french and re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", cell.strip())
        if ambiguous or not (maximum := number(cell)):
            raise Refusal(
                f"{self.path}: {whose} is {cell!r}: write it as a number like 20 or 12.5."
            )
        return maximum

    def as_csv(self) -> str:
        text = io.StringIO()
        csv.writer(text).writerows([self.header, *self.rows])
        return text.getvalue()


def folded(text: str) -> str:
    """For comparing: capitals, spacing and the encoding of accents do not count."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def number(cell: str) -> float | None:
    """With a decimal dot or comma. A separator of thousands counts only before another one."""
    digits = re.sub(r"\s|[.,](?=[0-9]{3}[.,])", "", folded(cell))
    is_number = re.fullmatch(r"[0-9]{1,9}([.,][0-9]+)?(e[+-]?[0-9]{1,2})?", digits)
    return float(digits.replace(",", ".")) if is_number else None


def read_table(path: Path, titles: Collection[str]) -> Table:
    """The header is the row, under any usual separator, that holds the most of `titles`."""
    known = set(map(folded, titles))

    def likeness(row: list[str]) -> int:
        return len(known.intersection(map(folded, row)))

    def header_of(rows: list[list[str]]) -> list[str]:
        return max(rows[:HEADER_WITHIN], key=likeness, default=[])

    def fit(dialect: tuple[str, str]) -> tuple[int, int]:
        header = header_of(rows := _rows(*dialect))
        return likeness(header), sum(len(row) == len(header) for row in rows)

    dialect = max(_dialects(_text(path)), key=fit)
    if not likeness(header := header_of(_rows(*dialect))):
        return Table(path, [], [])
    try:
        rows = _rows(*dialect, strict=True)
    except csv.Error as error:
        raise Refusal(f"{path} has a stray quotation mark ({error}).") from error
    del rows[: rows.index(header) + 1]
    while not header[-1].strip():
        header.pop()
    width = len(header)
    for row in rows:
        if "".join(row[width:]).strip():
            raise Refusal(f"{path}: the row that starts {row[0]!r} has more cells than the header.")
    padded = [(row + [""] * width)[:width] for row in rows]
    return Table(path, [title.strip() for title in header], padded)


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read((MAX_MB << 20) + 1)
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from error
    if content.startswith(WORKBOOK_SIGNATURES):
        raise Refusal(f"{path} is a workbook or a zip: save it as a CSV file.")
    if len(content) > MAX_MB << 20:
        raise Refusal(f"{path} is over {MAX_MB} MB, which no table of a class is.")
    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def _dialects(text: str) -> Iterator[tuple[str, str]]:
    for separator in ",;\t":
        yield text, separator
    # A French Excel opens a comma file as one column, and saves each line back as one cell.
    yield "\n".join(";".join(row).rstrip(";") for row in _rows(text, ";")), ","


def _rows(text: str, separator: str, strict: bool = False) -> list[list[str]]:
    csv.field_size_limit(MAX_MB << 20)  # Moodle puts online text and comments in one cell
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=strict)
    return [row for row in rows if "".join(row).strip()]
