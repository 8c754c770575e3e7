"""Moodle's offline grading worksheet, and whose rows each submission belongs to."""

import re
from collections import defaultdict
from collections.abc import Collection

from ...marks.late import DAY
from ...model.results import Result
from ...model.table import Table, folded
from .worksheet import Match, Row, Sheet

IDENTIFIER = ("Identifier", "Identifiant")
GRADE = ("Grade", "Note")
MODIFIED = ("Last modified (grade)", "Dernière modification (note)")
MAXIMUM = ("Maximum grade", "Note maximale")
NAME = ("Full name", "Nom complet")
EMAIL = ("Email address", "Adresse de courriel")
ID_NUMBER = ("ID number", "Numéro d'identification", "Numéro d’identification")
STATUS = ("Status", "Statut")
GROUP = ("Group", "Groupe")
CHANGEABLE = ("Grade can be changed", "La note peut être modifiée")
TITLES = (*IDENTIFIER, *GRADE, *MODIFIED, *MAXIMUM, *NAME, *EMAIL, *STATUS, *CHANGEABLE)

DEFAULT_GROUP = ("default group", "groupe par défaut")
NOTHING_HANDED_IN = re.compile(
    r"^$|^no submission|^pas de travail|^non remis|overdue|est en retard"
)
# As in "1 day 2 hours late" and "En retard de 1 jour 2 heures", between the status's dashes.
LATE = re.compile(r"([^-]*)\blate\b|en retard(?: de)?([^-]*)")
MINUTES_IN = {
    "years?|ans?|années?": 365 * DAY,
    "days?|jours?": DAY,
    "hours?|heures?|h": 60,
    "mins?|minutes?": 1,
    "secs?|seconde?s?|s": 1 / 60,
}
DRAFT = re.compile(r"draft|brouillon")
ADVICE = [
    "Do it before any feedback zip, and tick the overwrite box, or Moodle skips grades:",
    '"Allow updating records that have been modified more recently in Moodle".',
]


def read_sheet(table: Table, results: Collection[Result]) -> Sheet:
    table.require(*IDENTIFIER)
    column = table.require(*GRADE)
    table.require(*MODIFIED)
    table.require(*MAXIMUM)
    rows = _rows(table)
    sheet = Sheet(
        table, column, rows, ADVICE, "utf-8-sig", takes_extra_credit=False, may_skip_zeros=True
    )
    _match(sheet, results)
    return sheet


def _rows(table: Table) -> list[Row]:
    titles = (IDENTIFIER, NAME, MAXIMUM, STATUS, GROUP, CHANGEABLE, EMAIL, ID_NUMBER)
    columns = [table.texts(*title) for title in titles]
    french = table.find(IDENTIFIER[1]) is not None
    # Teams and participants are numbered apart, and `moodle-7` is then a team's id.
    has_teams = any(table.texts(*GROUP))
    rows = []
    for cells, *texts in zip(table.rows, *columns, strict=True):
        identifier, name, maximum, status, group, changeable, email, id_number = texts
        if not (participant := re.fullmatch(r"\D*?([0-9]+)", identifier)):
            continue  # a line that the TA added: Moodle skips it too
        out_of = table.maximum(maximum, f"the maximum of {identifier!r}", french)
        is_dated = not NOTHING_HANDED_IN.search(status := folded(status))
        late = is_dated and LATE.search(status)
        rows.append(
            Row(
                cells,
                participant[1],
                name or identifier,
                out_of,
                aliases=[email, email.partition("@")[0], id_number, identifier],
                closed="grade locked in Moodle" if folded(changeable) in ("no", "non") else "",
                student=f"{'participant' if has_teams else 'moodle'}-{participant[1]}",
                feedback_name=None if has_teams else _feedback_name(name, participant[1]),
                late=bool(late) if is_dated else None,
                minutes_late=_minutes(late[1] or late[2] or "") if late else None,
                draft=bool(DRAFT.search(status)),
                group=group,
            )
        )
    return rows


def _minutes(delay: str) -> float | None:
    """None unless all of it is understood."""
    minutes = 0.0
    for units, size in MINUTES_IN.items():
        if found := re.search(rf"([0-9]{{1,4}}) ?(?:{units})\b", delay):
            minutes += int(found[1]) * size
            delay = delay.replace(found[0], "", 1)
    return minutes if minutes and not re.search("[0-9]", delay) else None


def _match(sheet: Sheet, results: Collection[Result]) -> None:
    by_id, by_group = defaultdict(list), defaultdict(list)
    for row in sheet.rows:
        by_id[row.id].append(row)
        if row.group:
            by_group[_group_key(row.group)].append(row)
    copies: dict[str, list[str]] = defaultdict(list)
    for result in results:
        if not result.lms and (named := sheet.row_named(result)):
            named.matches.append(Match(result.student, _feedback_name(named.name, named.id)))
        if result.lms.get("system") != "moodle":
            continue
        match = Match(result.student, _feedback_name(result.name, result.lms["id"]))
        if members := by_group.get(_group_key(result.name)):
            rows = members if len({row.group for row in members}) == 1 else []
            match.may_stray = any(row not in members for row in by_id[result.lms["id"]])
        else:
            rows = [r for r in by_id[result.lms["id"]] if not by_group or _is_person(result, r)]
            if rows and _is_team_copy(result, rows[0]):
                match.copies = copies[f"{rows[0].group} {sorted(result.fingerprints.items())}"]
                match.copies.append(result.student)
        for row in rows:
            row.matches.append(match)


def _is_person(result: Result, row: Row) -> bool:
    """Teams and participants are numbered apart, so with teams an id alone proves nothing."""
    words = set(re.findall(r"[^\W_]+", _as_in_file_names(result.name)))
    row_words = set(re.findall(r"[^\W_]+", _as_in_file_names(row.name)))
    return row_words <= words or words == {"participant"} or _is_team_copy(result, row)


def _is_team_copy(result: Result, row: Row) -> bool:
    """Before 4.1, a team's files come once for each member, as `<Group>-<Full Name>`."""
    prefix = f"{_as_in_file_names(row.group)}-"
    return bool(row.group) and _as_in_file_names(result.name).startswith(prefix)


def _group_key(name: str) -> str:
    return DEFAULT_GROUP[0] if folded(name) in DEFAULT_GROUP else _as_in_file_names(name)


def _as_in_file_names(name: str) -> str:
    """Less what Moodle drops from a file's name, where `&` may have been `&amp;` first."""
    return folded(re.sub(r"""amp;|[&<>"`|':\\/*?]""", "", name).replace("_", " "))


def _feedback_name(name: str, participant_or_group: str | None) -> str | None:
    """Moodle splits at underscores, and skips names that start with a dot or a tilde."""
    if participant_or_group is None:  # the default group
        return None
    plain = " ".join(re.sub(r"[^\w-]|_", " ", name).split())[:50] or "Participant"
    return f"{plain}_{participant_or_group}_assignsubmission_file_feedback.html"
