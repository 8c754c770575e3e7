"""Builders of synthetic Moodle and Canvas downloads and worksheets."""

import csv
import io
import stat
import warnings
from dataclasses import dataclass, field
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from autograder.model.results import ExerciseResult, Result, WrittenAnswer


@dataclass
class Person:
    id: int
    name: str
    files: dict = field(default_factory=lambda: {"tp.py": "answer = 1\n"})  # empty: no submission
    group: str = ""
    group_id: int | None = None  # None in Moodle's default group
    late: bool = False
    draft: bool = False
    locked: bool = False
    grade: str = ""  # already in the worksheet


def zip_bytes(files, method=ZIP_DEFLATED):
    """`files` is a dict or pairs, of names or `ZipInfo`s and their content."""
    content = io.BytesIO()
    with ZipFile(content, "w", method) as archive, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Duplicate name")
        for name, data in files.items() if isinstance(files, dict) else files:
            archive.writestr(name, data)
    return content.getvalue()


def write_zip(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(zip_bytes(files))
    return path


def write_folder(path, files):
    for name, data in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def zip_link(name):
    member = ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


MOODLE_VARIANTS = {
    "4.1": "{name}_{id}_assignsubmission_file/{file}",
    "3.1": "{name}_{id}_assignsubmission_file_/{file}",
    "flat": "{name}_{id}_assignsubmission_file_{file}",
    "blind": "Participant_{id}_assignsubmission_file/{file}",
    "prefixed": "p_{id}7@example.org_{name}_{id}_assignsubmission_file/{file}",
    "team": "{group}{group_id}_assignsubmission_file/{file}",
    "older team": "{group}-{name}_{id}_assignsubmission_file_/{file}",
}


def moodle_files(people, variant="4.1"):
    return {
        MOODLE_VARIANTS[variant].format(
            name=person.name.replace("_", " "),
            id=person.id,
            group=person.group.replace("_", " "),
            group_id=f"_{person.group_id}" if person.group_id else "",
            file=file,
        ): data
        for person in people
        for file, data in person.files.items()
    }


def canvas_files(people, anonymous=False):
    files = {}
    for person in people:
        late, name = "LATE_" * person.late, "".join(filter(str.isalpha, person.name)).lower()
        prefix = f"{late}anon_x{person.id}Z" if anonymous else f"{name}_{late}{person.id}"
        for attachment, (file, data) in enumerate(person.files.items(), person.id * 100):
            files[f"{prefix}_{attachment}_{file}"] = data
    return files


MOODLE_WORDS = {
    "en": {
        "header": "Identifier,Full name,Email address,Status,Group,Grade,Maximum grade,"
        "Grade can be changed,Last modified (submission),Last modified (grade),Feedback comments",
        "participant": "Participant ",
        "submitted": "Submitted for grading - ",
        "draft": "Draft (not submitted) - ",
        "missing": "No submission - Assignment is overdue by: 2 days - ",
        "late": "1 day 2 hours late - ",
        "changeable": ("Yes", "No"),
        "date": "Monday, 5 October 2026, 9:05 AM",
        "decimal": ".",
    },
    "fr": {
        "header": "Identifiant,Nom complet,Adresse de courriel,Statut,Groupe,Note,Note maximale,"
        "La note peut être modifiée,Dernière modification (travail remis),"
        "Dernière modification (note),Feedback par commentaires",
        "participant": "Participant",
        "submitted": "Remis pour évaluation - ",
        "draft": "Brouillon (non remis) - ",
        "missing": "Pas de travail remis - Le devoir est en retard de 2 jours - ",
        "late": "En retard de 1 jour 2 heures - ",
        "changeable": ("Oui", "Non"),
        "date": "lundi 5 octobre 2026, 09:05",
        "decimal": ",",
    },
}


def moodle_rows(people, language="fr", maximum=100, blind=False):
    """As in Moodle, there is a group column only with teams, and no names when marking blind."""
    words = MOODLE_WORDS[language]
    rows = [words["header"].split(",")]
    for person in people:
        status = words["draft" if person.draft else "submitted" if person.files else "missing"]
        rows.append([
            f"{words['participant']}{person.id}",
            person.name,
            f"synthetic-{person.id}@example.org",
            status + words["late"] * person.late,
            person.group,
            person.grade,
            f"{maximum:.2f}".replace(".", words["decimal"]),
            words["changeable"][person.locked],
            words["date"],
            "-",
            'Vu; "déjà",\nà revoir' if person.id % 2 else "",
        ])  # fmt: skip
    absent = ({1, 2} if blind else set()) | (set() if any(p.group for p in people) else {4})
    return [[cell for i, cell in enumerate(row) if i not in absent] for row in rows]


def canvas_rows(people, maximum=100, assignments=("TP 3 (501)",)):
    """A person's `grade` is under the first assignment. Without a maximum, there is no such row."""
    others = len(assignments) - 1
    rows = [["Student", "ID", "SIS Login ID", "Section", *assignments, "Current Score"]]
    if maximum:
        rows.append(["", "", "", "", *["Manual Posting"] * len(assignments), ""])
        points = [f"{maximum:.2f}"] * len(assignments)
        rows.append(["    Points Possible", "", "", "", *points, "(read only)"])
    for p in people:
        rows.append([p.name, str(p.id), f"login{p.id}", "A", p.grade, *["7.50"] * others, "75.00"])
    return rows


def write_rows(path, rows, delimiter=",", encoding="utf-8-sig", before=""):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    path.write_bytes((before + text.getvalue()).encode(encoding))
    return path


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def full_marks(submission, course, written=""):
    """The result of right code, with the same answer to every written question."""
    return Result(
        submission.student,
        name=submission.name,
        lms=submission.lms,
        exercises={e.name: ExerciseResult(e.points, e.points) for e in course.exercises.values()},
        written={question: WrittenAnswer(written) for question in course.written},
    )
