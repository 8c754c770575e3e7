"""The price of lateness, reading adjustments.csv, and finding people by name."""

from dataclasses import replace

import pytest

from autograder.marks.adjustments import Adjustment, read_adjustments
from autograder.marks.late import DAY, Lateness, lateness
from autograder.marks.pairs import proposed_pairs
from autograder.marks.roster import Directory, Person
from autograder.model.errors import Refusal
from autograder.model.results import Result
from tests.lms.fixtures import write_rows
from tests.marks.synthetic import COURSE, result

BY_DAY = {"late_per_day": 0.1, "late_grace_minutes": 15, "late_most": 0.5}
FLAT = {"late_penalty": 0.25}


@pytest.mark.parametrize(
    ("policy", "minutes", "extra_days", "days", "share"),
    [
        (BY_DAY, 15, 0, 0, 0),
        (BY_DAY, 15.1, 0, 1, 0.1),
        (BY_DAY, DAY + 15, 0, 1, 0.1),
        (BY_DAY, DAY + 16, 0, 2, 0.2),
        (BY_DAY, 9 * DAY, 0, 9, 0.5),
        (BY_DAY, 2.5 * DAY, 2, 1, 0.1),
        (BY_DAY, 2.5 * DAY, 7, 0, 0),
        (BY_DAY, None, 0, None, None),
        (BY_DAY | FLAT, 60, 0, 1, 0.35),
        ({"late_per_day": 0.4}, 3 * DAY, 0, 3, 1),
        (FLAT, 3 * DAY, 0, 3, 0.25),
        (FLAT, 3 * DAY, 3, 0, 0),
        (FLAT, None, 0, None, 0.25),
        (FLAT, None, 1, None, None),
        ({}, None, 1, None, 0),
    ],
)
def test_the_price_of_a_delay(policy, minutes, extra_days, days, share):
    assert lateness(replace(COURSE, **policy), minutes, extra_days) == Lateness(days, share)


@pytest.mark.parametrize(
    "saved_as",
    [
        {},
        {"delimiter": ";", "encoding": "cp1252"},
        {"delimiter": "\t", "encoding": "utf-16"},
        {"before": "Cas particuliers\n\n"},
    ],
)
def test_adjustments_as_a_spreadsheet_saves_them(tmp_path, saved_as):
    rows = [
        ["Reason", "Student ", "Extra days", "partner", "points", "seen by"],
        ["Certificat; reçu", " Zoé ", "2", "", "", "B"],
        ["", "", "", "", "", ""],
        ["", "ada", "0,5", "bob", "-1,5"],
        ["", "bob", "", "", "+2"],
    ]
    write_rows(tmp_path / "adjustments.csv", rows, **saved_as)
    assert read_adjustments(tmp_path) == [
        Adjustment("Zoé", extra_days=2, reason="Certificat; reçu"),
        Adjustment("ada", extra_days=0.5, partner="bob", points=-1.5),
        Adjustment("bob", points=2),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("nom,jours\nada,2\n", "no column 'student'"),
        ("student,extra_day,partner,points\nada,2\n", "is it 'extra_days'"),
        ("student,jours\nada,2\n", "'jours', which would be ignored"),
        ("student,extra_days\nada,deux\n", "extra_days of 'ada' is 'deux'"),
        ("student,extra_days\nada,-1\n", "extra_days of 'ada' is '-1'"),
        ("student,points\nada,10%\n", "points of 'ada' is '10%'"),
        ("student,points\nada,nan\n", "points of 'ada' is 'nan'"),
        ("student,points\nada,1,5\n", "more cells than the header"),
        ("student,points,reason\nada,-1,5\n", "looks like -1,5, .* write -1.5"),
        ("student,extra_days,partner\nada,0,5\n", "looks like 0,5"),
        ("student,points\n,3\n", "the row with '3' has no student"),
    ],
)
def test_adjustments_that_cannot_be_read_get_their_cause(tmp_path, text, cause):
    (tmp_path / "adjustments.csv").write_text(text)
    with pytest.raises(Refusal, match=cause):
        read_adjustments(tmp_path)


@pytest.mark.parametrize(
    ("typed", "ids"),
    [
        ("moodle-1", ["moodle-1"]),
        ("1", ["moodle-1"]),
        ("ROY, zoe", ["moodle-1"]),
        ("zoe@example.org", ["moodle-1"]),
        ("Jean-Luc Kim", ["canvas-2"]),
        ("René Li", ["a"]),
        ("Li Rene", ["a", "b"]),
        ("Sans Remise", ["moodle-9"]),
        ("Zoé", []),
        ("?", []),
    ],
)
def test_a_typed_name_finds_its_person(typed, ids):
    results = [
        Result("moodle-1", name="Zoé Roy", lms={"id": "1"}),
        Result("canvas-2", name="kimjeanluc"),
        Result("a", name="René Li"),
        Result("b", name="Rene Li"),
    ]
    roster = [
        Person("moodle-1", "Zoé Roy", ["zoe@example.org"], "moodle-1", 20, False),
        Person("moodle-9", "Sans Remise", [""], None, 20, False),
    ]
    assert Directory(results, roster).find(typed) == ids


def test_a_second_name_or_one_work_handed_in_twice_is_proposed_as_a_pair():
    results = [
        result("a", name="Ada Un", q1="a", authors=["Ada Un", "Bob Deux"]),
        result("b", name="Bob Deux", q1="b", authors=["un, ada", "Bob Deux"]),
        result("c", name="Cy Trois", q1="c", authors=["Sans Remise", "Cy Trois"]),
        result("d", q1="d", authors=["Someone Alone"]),
        result("e", q1="the same"),
        result("f", q1="the same"),
        Result("blank 1"),
        Result("blank 2"),
    ]
    proposals = proposed_pairs(results, Directory(results, []))
    assert [(p.student, p.partner, p.declared) for p in proposals] == [
        ("a", "b", True),
        ("c", "Sans Remise", False),
        ("e", "f", False),
    ]


def test_a_pair_is_proposed_once_with_the_fuller_work_first_whatever_the_spelling():
    results = [
        Result("a", name="Ada Un", authors=["Ada Un", "Bob Deu"]),
        result("b", name="Bob Deux", q1="b", authors=["Ada Un", "Bob Deux"]),
    ]
    [proposal] = proposed_pairs(results, Directory(results, []))
    assert (proposal.student, proposal.partner, proposal.declared) == ("b", "a", True)
