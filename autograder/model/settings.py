"""Reads a course's file, and refuses it with each faulty key and what that key takes."""

import json
import re
import tomllib
from collections.abc import Iterable
from datetime import date, datetime
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)
from pydantic_core import ErrorDetails

from .errors import Refusal
from .words import LANGUAGES


def takes(what: str) -> WrapValidator:
    """Whatever is wrong with a value, say what is expected in its place."""

    def validate(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        try:
            return handler(value)
        except ValidationError:
            given = json.dumps(value, ensure_ascii=False, default=str)
            raise ValueError(f"takes {what}, not {given}") from None

    return WrapValidator(validate)


def _in_each_language(value: Any) -> Any:
    if isinstance(value, str):
        return dict.fromkeys(LANGUAGES, value) if value.strip() else {}
    if isinstance(value, dict) and value and not set(value) <= set(LANGUAGES):
        return None  # which is refused
    if isinstance(value, dict) and value:
        return dict.fromkeys(LANGUAGES, next(iter(value.values()))) | value
    return value


def _date_in_words(value: Any) -> Any:
    if not isinstance(value, date):
        return value
    french, english = f"{value:%d/%m/%Y}", f"{value.day} {value:%B %Y}"
    if isinstance(value, datetime):
        zone = f" ({value.tzname()})" if value.tzinfo else ""
        french += f" à {value.hour}\u00a0h\u00a0{value:%M}{zone}"
        english += f" at {value:%H:%M}{zone}"
    return {"fr": french, "en": english}


TEXT = 'a text in quotes, or { fr = "...", en = "..." }'
Translated = Annotated[dict[str, str], BeforeValidator(_in_each_language)]
Title = Annotated[Translated, Field(min_length=1), takes(TEXT)]
Note = Annotated[Translated, takes(TEXT)]
Deadline = Annotated[Translated, BeforeValidator(_date_in_words), takes(f"a date, {TEXT}")]
Share = Annotated[float, Field(ge=0, le=1), takes("a share from 0 to 1 (0.1 for 10%), unquoted")]
Amount = Annotated[float, Field(ge=0), takes("a number, 0 or more, unquoted")]
Seconds = Annotated[float, Field(gt=0), takes("a number of seconds above 0, unquoted")]
Size = Annotated[int, Field(gt=0), takes("a whole number above 0, unquoted")]
Switch = Annotated[bool, takes("true or false, unquoted")]
Name = Annotated[str, Field(pattern=r"^\w[\w.-]*$"), takes("a name in quotes, without spaces")]
Names = Annotated[list[Name], takes('a list of names, such as ["a", "b"]')]
Address = Annotated[
    str, Field(pattern=r'^(https?://[^\s"\\]+)?$'), takes("an https:// address in quotes")
]


class Table(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)


class Limits(Table):
    call_seconds: Seconds
    memory_mb: Size
    scratch_mb: Size
    archive_mb: Size
    archive_files: Size
    code_kb: Size


class Prices(Table):
    detail: Share
    slip: Share
    missed_point: Share


class Exercise(Table):
    points: Amount
    call_seconds: Seconds | None = None
    method_of: Name | None = None
    also_runs: Names = []
    bonus: Switch = False
    full_marks: Switch = False
    prices: dict[str, Share] = {}


class Settings(Table):
    name: Name
    title: Title
    deadline: Deadline = {}
    note: Note = {}
    hours: Amount = 0.0
    kit_url: Address = ""
    seed: Annotated[int, takes("a whole number, unquoted")]
    late_penalty: Share = 0.0
    late_per_day: Share = 0.0
    late_grace_minutes: Amount = 0.0
    late_most: Share = 1.0
    libraries: Names
    prices: Prices
    limits: Limits
    exercises: dict[str, Exercise]
    written: dict[str, Amount] = {}
    needs: dict[str, Names] = {}

    @model_validator(mode="after")
    def hangs_together(self) -> Self:
        for question in self.written:
            if not re.fullmatch(r"q\d+", question):
                raise ValueError(f"written.{question} is not a question: those are q1, q2...")
        for position, (name, exercise) in enumerate(self.exercises.items()):
            for other in exercise.also_runs:
                if other not in list(self.exercises)[:position]:
                    raise ValueError(
                        f"exercises.{name} needs {other} above it: put {other} back, or delete both"
                    )
        if not any(e.points and not e.bonus for e in self.exercises.values()):
            raise ValueError("exercises takes at least one exercise with points that is no bonus")
        return self


def read_settings(path: Path, defaults: Path) -> dict[str, Any]:
    """Complete settings, as `Course.from_settings` takes them."""
    shared, own = _read_toml(defaults), _read_toml(path)
    for key, value in shared.items():
        if isinstance(value, dict) and isinstance(own.get(key), dict):
            own[key] = value | own[key]
    faults = _misplaced(own)
    try:
        settings = Settings.model_validate(shared | own).model_dump(exclude_none=True)
    except ValidationError as error:
        faults = faults or [_explain(fault) for fault in error.errors()]
    if faults:
        raise Refusal("\n".join(f"{path}: {fault}." for fault in faults))

    needs, settings["left_out"] = settings.pop("needs"), {}
    for question in list(settings["written"]):
        if lacking := [e for e in needs.get(question, []) if e not in settings["exercises"]]:
            settings["left_out"][question] = lacking
            del settings["written"][question]
    return settings


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text := path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise Refusal(f"{path} is not UTF-8 text: save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        numbers = re.findall(r"at line (\d+)", str(error))
        shown = "".join(f", in {text.splitlines()[int(n) - 1].strip()!r}" for n in numbers)
        raise Refusal(
            f"{path} is not valid TOML: {error}{shown}. Write texts in straight quotes, numbers"
            " with a decimal point and no unit, true in lower case, and times with their seconds."
        ) from None


def refuse_unknown(path: Path, table: str, names: Iterable[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            close = "".join(f" Is it {other}?" for other in get_close_matches(name, known, 1))
            raise Refusal(f"{path}: {table}.{name} is not in the lesson.{close}")


def _misplaced(settings: dict[str, Any]) -> list[str]:
    """TOML files a line added at the end of the file under the last [table]."""
    return [
        f"{key} is under [{table}]: move it above the first [table]"
        for table, entries in settings.items()
        if isinstance(entries, dict)
        for key in entries
        if key in Settings.model_fields
    ]


def _explain(fault: ErrorDetails) -> str:
    place = [str(part) for part in fault["loc"]]
    key = ".".join(place)
    match fault["type"]:
        case "value_error":
            return f"{key} {fault['ctx']['error']}".strip()
        case "missing":
            return f"{key} is missing"
        case "extra_forbidden":
            tables: dict[str, type[Table]] = {
                "limits": Limits,
                "prices": Prices,
                "exercises": Exercise,
            }
            known = list(tables.get(place[0], Settings).model_fields)
            close = get_close_matches(place[-1], known, n=1)
            advice = f"use {close[0]}" if close else f"here they are {', '.join(known)}"
            return f"{key} is not a setting: {advice}"
    example = ", such as { points = 2 }" if len(place) == 2 and place[0] == "exercises" else ""
    return f"{key} takes a table{example}"
