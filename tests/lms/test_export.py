"""From a download and its marks to the filled worksheet and feedback.zip."""

from dataclasses import replace
from zipfile import ZipFile

import pytest

from autograder.marks import sync
from autograder.model.course import load_course
from autograder.model.errors import Refusal
from autograder.model.results import ExerciseResult
from autograder.model.store import read_results, save_result, write_file
from autograder.publish.lms import export, fill
from autograder.read.intake import find_submissions
from tests.marks.synthetic import enter

from .desk import COURSE, Desk
from .fixtures import (
    Person,
    canvas_files,
    canvas_rows,
    full_marks,
    moodle_files,
    moodle_rows,
    read_rows,
    write_rows,
    write_zip,
    zip_bytes,
)

NAME = "Étudiante Synthétique"
PAIR = [Person(11, NAME), Person(12, NAME)]


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


SAVED_AS = {
    "downloaded": {},
    "no BOM": {"encoding": "utf-8"},
    "French Excel": {"delimiter": ";", "encoding": "cp1252"},
    "French Excel, UTF-8": {"delimiter": ";"},
    "sep line": {"delimiter": ";", "before": "sep=;\r\n"},
    "Unicode text": {"delimiter": "\t", "encoding": "utf-16"},
    "title": {"before": "Notes du TP\n\n"},
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("language", ["fr", "en"])
def test_moodle_is_filled_by_id_and_scaled(desk, language, saved_as):
    desk.grade(moodle_files(PAIR), (40, 2.5), 0)
    rows = moodle_rows([*reversed(PAIR), Person(1, "Absent", {})], language, maximum=10)
    assert desk.export(rows, **SAVED_AS[saved_as]) == ["0.00", "8.50", ""]
    assert desk.listed("no submission") == ["Absent (1)"]
    assert desk.listed("Zeros") == [f"{NAME} (12)"]
    sheet, advice, _, feedback = desk.summary.splitlines()[-4:]
    assert sheet.startswith("First upload") and sheet.endswith(".csv")
    assert "overwrite box" in advice
    assert feedback.startswith("Then upload") and "feedback.zip" in feedback
    assert desk.pages() == {
        f"{NAME}_{n}_assignsubmission_file_feedback.html": f"moodle-{n}" for n in (11, 12)
    }


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_canvas_is_filled_by_id_and_scaled(desk, saved_as):
    desk.grade(canvas_files(PAIR), (40, 2.5), 1 / 3)
    grades = desk.export(canvas_rows(PAIR, maximum=20), **SAVED_AS[saved_as])
    assert grades == ["Manual Posting", "20.00", "17.00", "0.13"]
    assert desk.pages() == {
        f"étudiantesynthétique_{n}_{n}00_feedback.html": f"canvas-{n}" for n in (11, 12)
    }


def test_a_comma_file_that_excel_opened_as_one_column(desk):
    desk.grade(moodle_files(PAIR), 40, 20)
    rows = moodle_rows(PAIR)
    rows[1][-1] = "Vu; à revoir"
    desk.export(rows)
    lines = (desk.folder / "Notes é.csv").read_text("utf-8-sig").splitlines()
    cells = [[*line.split(";"), ""][:2] for line in lines]
    export(write_rows(desk.folder / "n.csv", cells, ";", "cp1252"), desk.out, COURSE)
    assert read_rows(desk.out / "export" / "n.csv") == desk.rows


def test_columns_in_any_order_and_rows_of_the_headers_width(desk):
    desk.grade(moodle_files(PAIR[:1]), 40)
    header = ["Note maximale", "Identifiant", "Dernière modification (note)", "Note"]
    rows = [[*header, ""], ["1 000,00", "Participant11"], [], ["", "Moyenne", "", "", ""]]
    export(write_rows(desk.folder / "n.csv", rows, ";"), desk.out, COURSE)
    assert read_rows(desk.out / "export" / "n.csv") == [
        header,
        ["1 000,00", "Participant11", "", "800.00"],
        ["", "Moyenne", "", ""],
    ]


@pytest.mark.parametrize(("variant", "blind"), [("blind", True), ("blind", False), ("4.1", True)])
def test_blind_marking(desk, variant, blind):
    desk.grade(moodle_files(PAIR, variant), 40, 20)
    assert desk.export(moodle_rows(PAIR, blind=blind)) == ["80.00", "40.00"]


def test_who_is_left_keeps_their_cell_and_gets_no_page(desk):
    people = [Person(n, "S", grade="3,50", locked=n == 4) for n in range(1, 7)]
    desk.grade(moodle_files(people), (40, None), None, None, 40, 40, 40)
    desk.grade(moodle_files(people[2:3]), None, status="too_large", exercises={}, written={})
    assert desk.export(moodle_rows(people[:5])) == ["3,50"] * 4 + ["80.00"]
    assert desk.listed("pending") == ["S (1): q1"]
    assert desk.listed("grader fault") == ["S (2): code"]
    assert desk.listed("not graded") == ["S (3): too_large"]
    assert desk.listed("locked") == ["S (4)"]
    assert desk.listed("earlier grade") == ["S (5): 3,50 is now 80.00"]
    assert desk.listed("match no row") == ["S (moodle-6)"]
    assert list(desk.pages().values()) == ["moodle-5"]


@pytest.mark.parametrize(("penalty", "late"), [(0, "80.00"), (0.25, "60.00")])
@pytest.mark.parametrize("lms", ["fr", "en", "canvas"])
def test_late_work_is_listed_and_penalised_only_if_the_course_says(desk, lms, penalty, late):
    people = [Person(1, "A", late=True), Person(2, "B", draft=True), Person(3, "C")]
    desk.grade((canvas_files if lms == "canvas" else moodle_files)(people), 40, 40, 40)
    people[2].files = {}  # withdrawn since: Moodle calls the assignment overdue
    rows = canvas_rows(people) if lms == "canvas" else moodle_rows(people, lms)
    grades = desk.export(rows, replace(COURSE, late_penalty=penalty))
    assert grades[-3:] == [late, "80.00", "80.00"]
    assert [line.partition(":")[0] for line in desk.listed("late")] == ["A (1)"]
    assert lms == "canvas" or desk.listed("draft") == ["B (2)"]


def test_a_held_exercise_waits_for_a_decision(desk):
    held = ExerciseResult(None, 40, code="x", held="it reads the grader", held_points=40)
    desk.grade(moodle_files(PAIR[:1]), None, exercises={"code": held})
    assert desk.export(moodle_rows(PAIR[:1])) == [""]
    assert desk.listed("waiting for a decision") == [f"{NAME} (11): code"]


def test_extra_credit_is_cut_where_the_lms_would_skip_the_grade(desk):
    desk.grade(moodle_files(PAIR[:1]), (45, 10))
    assert desk.export(moodle_rows(PAIR[:1])) == ["100.00"]
    desk.grade(canvas_files(PAIR[:1]), (45, 10))
    assert desk.export(canvas_rows(PAIR[:1]))[-1] == "110.00"


# Each group's id is also that of a participant in another group.
TEAMS = [
    Person(1, "A", group="R_D: l'équipe", group_id=3),
    Person(2, "B", group="R_D: l'équipe", group_id=3),
    Person(3, "C", group="Équipe 2", group_id=1),
    Person(4, "D", group="Groupe par défaut"),
]


@pytest.mark.parametrize("blind", [False, True])
def test_a_teams_mark_reaches_each_member(desk, blind):
    files = moodle_files(TEAMS, "team")
    as_moodle_names = {
        name.replace(": l'", " l").replace("Groupe par défaut", "Default group"): data
        for name, data in files.items()
    }
    desk.grade(as_moodle_names, 10, 20, 30)
    assert desk.export(moodle_rows(TEAMS, blind=blind)) == ["40.00", "40.00", "20.00", "60.00"]
    assert desk.pages() == {}
    assert desk.pages(fill.TEAMS_ZIP) == {
        "R D léquipe_3_assignsubmission_file_feedback.html": "moodle-3",
        "Équipe 2_1_assignsubmission_file_feedback.html": "moodle-1",
    }
    assert "moodle-default-group.html" in desk.listed("send the feedback")[0]


def test_a_teams_page_is_set_apart_only_if_an_old_moodle_would_give_it_to_a_stranger(desk):
    people = [Person(1, "A", group="X", group_id=1), Person(2, "B", group="Y", group_id=70)]
    write_file(desk.out / "export" / fill.TEAMS_ZIP, "of an earlier export")
    desk.grade(moodle_files(people, "team"), 10, 20)
    desk.export(moodle_rows(people))
    assert sorted(desk.pages().values()) == ["moodle-1", "moodle-70"]
    assert not (desk.out / "export" / fill.TEAMS_ZIP).exists()


@pytest.mark.parametrize(
    "users",
    [
        {"equipe_1_345_9001_tp.ipynb": 345},
        {"equipe_1_345_9001_tp.py": 345, "equipe_2_LATE_346_9002_tp.py": 346, "a_12_90_t.py": 12},
        {"equipe_1_345_9001_2026_tp.py": 345, "equipe_2_346_text.html": 346},
        {"lions_1_345_9001_tp.py": 345, "lions_2_346_9002_tp.py": 346},
        {"lions_207_345_9001_tp.py": 345, "roy_350_9010_tp.py": 350},
        {"roy_345_9001_20261234_tp.py": 345, "roy_350_9010_tp.py": 350},
        {"roy_345_9001_20261234_tp.py": 345, "roy_12_9010_1_tp.py": 12},
        {"roy_11_900_2026_tp.py": 11, "kim_12_901_2026_tp.py": 12},
    ],
)
def test_a_number_in_a_canvas_groups_name_or_in_a_files_is_not_the_users_id(desk, users):
    ids = sorted(users.values())
    desk.grade(dict.fromkeys(users, ""), *[40] * len(ids))
    grades = desk.export(canvas_rows([Person(n, "S") for n in [1, 2, *ids]]))
    assert grades[2:] == ["", "", *["80.00"] * len(ids)]


@pytest.mark.parametrize("blind", [False, True])
def test_a_renamed_teams_mark_goes_to_no_stranger(desk, blind):
    desk.grade(moodle_files([replace(TEAMS[2], group="Ancien nom")], "team"), 40)
    assert desk.export(moodle_rows(TEAMS, blind=blind)) == [""] * 4
    assert desk.listed("match no row") == ["Ancien nom (moodle-1)"]


@pytest.mark.parametrize(
    ("points", "grades"),
    [
        ([(40, None), (40, 5), (40, None)], ["90.00", "90.00", ""]),
        ([(40, 4), (40, 5), (40, 0)], ["88.00", "90.00", "80.00"]),
    ],
)
def test_a_team_downloaded_once_a_member_needs_marking_once(desk, points, grades):
    desk.grade(moodle_files(TEAMS[:3], "older team"), *points)
    assert desk.export(moodle_rows(TEAMS[:3])) == grades
    assert "R D l équipe-A_1_assignsubmission_file_feedback.html" in desk.pages()


def test_anonymous_canvas_marks_join_through_a_later_download_with_names(desk):
    desk.grade(canvas_files(PAIR, anonymous=True), (40, 10), (20, 5))
    assert desk.export(canvas_rows(PAIR))[2:] == ["", ""]
    assert len(desk.listed("being anonymous")) == 2
    desk.grade(canvas_files(PAIR), (40, None), (20, None))
    assert desk.export(canvas_rows(PAIR))[2:] == ["100.00", "50.00"]
    assert "match no row" not in desk.summary


@pytest.mark.parametrize("maximum", ["1,000.00", "1.000,00", "1\u202f000", "1.00E+03"])
def test_canvas_numbers_and_labels_as_a_spreadsheet_left_them(desk, maximum):
    people = [Person(1013, "A"), Person(12, "B")]
    desk.grade(canvas_files(people), 40, 20)
    rows = canvas_rows(people)
    rows[2][0], rows[2][4], rows[3][1], rows[4][1] = "Points possibles", maximum, "1,013", "12.0"
    assert desk.export(rows)[2:] == ["800.00", "400.00"]


def test_canvas_excused_and_without_a_maximum(desk):
    people = [Person(1, "A", grade="EX"), Person(2, "B")]
    desk.grade(canvas_files(people), 40, 40)
    assert desk.export(canvas_rows(people, maximum=None)) == ["EX", "40.00"]
    assert desk.listed("excused") == ["A (1)"]
    assert "out of 50" in desk.summary


@pytest.mark.parametrize(
    ("title", "column"),
    [("Devoir 3 : Gradient Boosting (7)", None), ("TP 3 (7)", "7"), ("TP 3 (7)", "tp 3")],
)
def test_canvas_column_among_several(desk, title, column):
    desk.grade(canvas_files(PAIR), 40, 20)
    rows = canvas_rows(PAIR, assignments=["Quiz boosting (5)", title, "Override Score (2026)"])
    assert desk.export(rows, column=column)[2:] == ["80.00", "40.00"]
    assert title in desk.summary


@pytest.mark.parametrize("column", [None, "8"])
def test_canvas_columns_are_not_guessed(desk, column):
    desk.grade(canvas_files(PAIR), 40, 20)
    with pytest.raises(Refusal, match=r"'Quiz boosting \(5\)', 'TP 3 \(7\)'"):
        desk.export(canvas_rows(PAIR, assignments=["Quiz boosting (5)", "TP 3 (7)"]), column=column)


def test_files_with_no_id_match_only_an_exact_and_unique_name_or_login(desk):
    names = ["11", "b", "synthetic-12", NAME]
    desk.grade({f"{name}.py": "" for name in names}, 10, 20, 30, 40)
    assert desk.export(moodle_rows([*PAIR, Person(13, "B")])) == ["", "60.00", "40.00"]
    assert desk.listed("match no row") == ["11", NAME]


def test_two_submissions_for_one_row_fill_nothing(desk):
    desk.grade(moodle_files([Person(1, "A")]) | {"A.py": ""}, 10, 20)
    assert desk.export(moodle_rows([Person(1, "A")])) == [""]
    assert desk.listed("several submissions") == ["A (1): A, moodle-1"]


def test_ids_of_one_lms_mean_nothing_in_the_other(desk):
    desk.grade(canvas_files(PAIR), 40, 20)
    assert desk.export(moodle_rows(PAIR)) == ["", ""]


def test_names_stay_text_in_the_terminal_and_in_file_names(desk):
    person = Person(1, "..~a_5_\x1b[2J\nb", late=True)
    desk.grade({"~a_5_b_1_assignsubmission_file/tp.py": ""}, 40)
    desk.export(moodle_rows([person]))
    assert desk.listed("late") == [r"..~a_5_\x1b[2J\nb (1)"]
    assert list(desk.pages()) == ["a 5 b_1_assignsubmission_file_feedback.html"]


def test_overrides_to_review_and_flags_are_listed(desk):
    desk.grade(moodle_files(PAIR), 40, 20)
    enter(desk.out, "code", 40, student="moodle-11", course=COURSE)
    enter(desk.out, "code", flag=True, student="moodle-12", course=COURSE)
    desk.grade(moodle_files(PAIR[:1]), 30)
    assert desk.export(moodle_rows(PAIR)) == ["80.00", "40.00"]
    assert desk.listed("override") + desk.listed("flagged") == [f"{NAME} (11)", f"{NAME} (12)"]


def test_with_the_real_course(tmp_path):
    course, desk = load_course(), Desk(tmp_path)
    with pytest.raises(Refusal, match="no marks"):
        desk.export(moodle_rows(PAIR), course)
    download = write_zip(tmp_path / "d.zip", moodle_files(PAIR))
    for found, text in zip(find_submissions(download, course.limits), ["", "Oui."], strict=True):
        save_result(desk.out, full_marks(found, course, text))
    sync(desk.out, course, read_results(desk.out))
    code_points = course.max_points - sum(course.written.values())
    assert desk.export(moodle_rows(PAIR, "fr", course.max_points), course) == [
        f"{code_points:.2f}",
        "",
    ]
    assert desk.listed("pending") == [f"{NAME} (12): {', '.join(course.written)}"]
    with ZipFile(desk.out / "export/feedback.zip") as archive:
        pages = list(map(archive.read, archive.namelist()))
    assert pages == [(desk.out / "feedback/moodle-11.html").read_bytes()]


MOODLE = "Identifier,Grade,Maximum grade,Last modified (grade)\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no column 'Identifier'"),
        ("a,b\n1,2\n", "no column 'Identifier'"),
        ("student,status,total\n", "no column 'Identifier'"),
        ("ID,Vollständiger Name,Status,Bewertung\nTeilnehmer/in1,A,,\n", "another language"),
        ("Identificador,Estado,Calificación\nParticipante1,,\n", "another language"),
        ("Nom complet;Note\n", "no column 'Identifier' or 'Identifiant'"),
        ("Identifiant;Nom complet\n", "no column 'Grade' or 'Note'"),
        ("Identifier,Grade,Maximum grade\n", r"no column 'Last modified \(grade\)'"),
        ("Identifier,Grade,Scale,Last modified (grade)\n", "no column 'Maximum grade'"),
        ("Student,Section,TP (1)\n", "no column 'ID'"),
        ("Student,ID,Section\n", "no column '<Assignment>"),
        ("Grade," + MOODLE, "'Grade' twice"),
        (MOODLE + "Participant 1,,,-\n", "maximum of 'Participant 1'"),
        (MOODLE + 'Participant 1,,"1,000",-\n', "is '1,000'"),
        (MOODLE + "Participant 1,,100,00,-\n", "more cells than the header"),
        (MOODLE + 'Participant 1,,100,"-\nParticipant 2,,100,-\n', "quot"),
        ("Student,ID,Section,TP (1)\nPoints Possible,,,0.00\n", "Points Possible is '0.00'"),
        (zip_bytes({"xl/workbook.xml": ""}), "workbook"),
        (None, "cannot be read"),
    ],
)
def test_a_file_that_cannot_be_filled_gets_its_cause(desk, content, cause):
    desk.grade(moodle_files(PAIR), 40, 20)
    if content is not None:
        write_file(desk.folder / "n.csv", content)
    with pytest.raises(Refusal, match=cause):
        export(desk.folder / "n.csv", desk.out, COURSE)
    assert not (desk.out / "export").exists()
