"""Who is a student, in each kind of folder and download."""

import os
import pickle
import unicodedata
from zipfile import ZipFile

import pytest

from autograder.model.course import load_course
from autograder.model.errors import Refusal
from autograder.read.intake import entries, find_submissions

from .fixtures import Person, canvas_files, moodle_files, write_folder, write_zip, zip_bytes

PEOPLE = [
    Person(11, "Étudiante Synthétique", {"tp_1_2_final.py": "a", "answers.md": "b"}),
    Person(12, "Étudiante Synthétique", {"tp.ipynb": "c"}, late=True),
]
LITTER = {".DS_Store": "", "__MACOSX/._x.py": "", "Thumbs.db": "", "__pycache__/x.pyc": ""}


def find(path):
    return {s.student: s for s in find_submissions(path, load_course().limits)}


def contents(path, tmp_path):
    found = {}
    for number, (student, submission) in enumerate(find(path).items()):
        into = tmp_path / "unpacked" / str(number)
        pickle.loads(pickle.dumps(submission)).unpack(into)
        files = (file for file in into.rglob("*") if file.is_file())
        found[student] = {str(file.relative_to(into)): file.read_text() for file in files}
    return found


def wrapped(files, folder="cours"):
    return {f"{folder}/{name}": data for name, data in files.items()}


def from_macos(files):
    return {unicodedata.normalize("NFD", n): data for n, data in wrapped(files).items()} | LITTER


def from_windows(files):
    return {name.replace("/", "\\"): data for name, data in wrapped(files).items()}


PACKINGS = {
    "zip": lambda at, files: write_zip(at / "d.zip", files),
    "folder": lambda at, files: write_folder(at / "d", files | LITTER),
    "macOS zip": lambda at, files: write_zip(at / "d.zip", from_macos(files)),
    "Windows zip": lambda at, files: write_zip(at / "d.zip", from_windows(files)),
}
LMS_PACKINGS = PACKINGS | {
    "wrapped folder": lambda at, files: write_folder(at / "d", from_macos(files)),
    "zip in a folder": lambda at, files: write_folder(
        at / "d", {"d.zip": zip_bytes(files), "Notes.csv": ""}
    ),
    "unpacked beside its zip": lambda at, files: write_folder(
        at / "d", files | {"d.zip": zip_bytes(files), "Notes.csv": ""}
    ),
}


@pytest.mark.parametrize("packing", LMS_PACKINGS)
@pytest.mark.parametrize("variant", ["4.1", "3.1", "flat", "blind", "prefixed"])
def test_every_moodle_variant_gives_the_same_ids_and_files(tmp_path, variant, packing):
    path = LMS_PACKINGS[packing](tmp_path, moodle_files(PEOPLE, variant))
    assert contents(path, tmp_path) == {f"moodle-{p.id}": p.files for p in PEOPLE}
    usual = find(write_zip(tmp_path / "usual.zip", moodle_files(PEOPLE)))
    assert all(s.fingerprint() == usual[s.student].fingerprint() for s in find(path).values())


@pytest.mark.parametrize("packing", LMS_PACKINGS)
@pytest.mark.parametrize("anonymous", [False, True])
def test_canvas(tmp_path, anonymous, packing):
    path = LMS_PACKINGS[packing](tmp_path, canvas_files(PEOPLE, anonymous))
    pattern = "canvas-anon-x{}Z" if anonymous else "canvas-{}"
    assert contents(path, tmp_path) == {pattern.format(p.id): p.files for p in PEOPLE}
    assert [submission.lms["late"] for submission in find(path).values()] == [False, True]


@pytest.mark.parametrize("packing", PACKINGS)
def test_each_file_or_subfolder_is_a_student(tmp_path, packing):
    files = {"zoé.v2.py": "a", "b.c/src/tp.py": "b", "c.zip": zip_bytes({"tp.py": "c"})}
    files |= {"d.pdf": "d", "e/.DS_Store": "", ".gitkeep": "", ".ipynb_checkpoints/x.ipynb": ""}
    assert contents(PACKINGS[packing](tmp_path, files), tmp_path) == {
        "zoé.v2": {"zoé.v2.py": "a"},
        "b.c": {"src/tp.py": "b"},
        "c": {"c/tp.py": "c"},
        "d": {"d.pdf": "d"},
        "e": {},
    }


def test_teams_the_default_group_and_online_text(tmp_path):
    files = {
        "Équipe A_7_assignsubmission_file/tp.py": "a",
        "Équipe A_7_assignsubmission_onlinetext/onlinetext.html": "b",
        "Groupe par défaut_assignsubmission_file/tp.py": "c",
    }
    assert contents(write_zip(tmp_path / "d.zip", files), tmp_path) == {
        "moodle-7": {"tp.py": "a", "onlinetext.html": "b"},
        "moodle-default-group": {"tp.py": "c"},
    }


def test_canvas_text_entries_and_files_of_one_name(tmp_path):
    files = {"a_1_10_tp.py": "a", "a_1_11_tp.py": "b", "a_1_12_tp-1.py": "c", "b_2_text.html": "d"}
    assert contents(write_zip(tmp_path / "d.zip", files), tmp_path) == {
        "canvas-1": {"tp.py": "a", "tp (2).py": "b", "tp-1.py": "c"},
        "canvas-2": {"text.html": "d"},
    }


@pytest.mark.parametrize(
    "names",
    [
        ["tp_2026_1_a.py", "tp_2026_1_b.py"],
        ["a_2026_1_tp.py", "b_2026_2_tp.py"],
        ["tp_2026_01_a.py", "tp_2026_02_b.py"],
        ["a_3_2_tp.py", "b.py", "c.py"],
        ["a/tp_3395_2026_x.py", "b/tp_3395_2026_x.py"],
        ["a/tp_3395_2026_x.py"],
        ["a/tp.py", "a/helpers.py"],
        ["a/A_1_assignsubmission_file_tp.py", "b/B_2_assignsubmission_file_tp.py"],
    ],
)
def test_plain_classes_that_look_like_something_else(tmp_path, names):
    found = find(write_folder(tmp_path, dict.fromkeys(names, "")))
    assert set(found) == {name.split("/")[0].removesuffix(".py") for name in names}


def test_a_student_cannot_pose_as_a_download(tmp_path):
    forged = zip_bytes(moodle_files([Person(12, "x"), Person(13, "y")]))
    files = moodle_files([Person(11, "x", {"d.zip": forged})])
    assert list(find(write_folder(tmp_path, files))) == ["moodle-11"]


def test_namesakes_stay_apart_and_the_ta_is_told(tmp_path):
    names = ["a.py", "a.ipynb", "a/tp.py", "B.py", "b.py", "c.py", "é.py", "e\u0301.py"]
    found = find(write_zip(tmp_path / "d.zip", {name: name for name in names}))
    assert list(found) == ["B", "a", "a.ipynb", "a.py", "b", "c", "é", "é (2)"]
    assert [student for student, s in found.items() if not s.attention] == ["c"]


def test_work_added_to_a_download_is_graded_and_flagged(tmp_path):
    found = find(write_folder(tmp_path, moodle_files(PEOPLE) | {"emailed.py": ""}))
    assert [student for student, s in found.items() if s.attention] == ["emailed"]
    assert len(found) == 3


@pytest.mark.parametrize("encoding", ["cp850", "utf-8"])
def test_zip_names_with_no_declared_encoding(tmp_path, encoding):
    name = "Zoë Île".encode(encoding)
    placeholder = b"#" * len(name)
    content = zip_bytes({f"{placeholder.decode()}.py": ""}).replace(placeholder, name)
    assert list(find(write_folder(tmp_path, {"d.zip": content}) / "d.zip")) == ["Zoë Île"]


def test_a_latin_1_file_name(tmp_path):
    try:
        (tmp_path / os.fsdecode(b"zo\xe9.py")).touch()
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    assert list(find(tmp_path)) == ["zoé"]


def test_one_file_or_one_moodle_folder(tmp_path):
    write_folder(tmp_path, {"zoé.ipynb": "", "Z_4_assignsubmission_file/tp.py": "a"})
    assert list(find(tmp_path / "zoé.ipynb")) == ["zoé"]
    folder = tmp_path / "Z_4_assignsubmission_file"
    assert contents(folder, tmp_path) == {"moodle-4": {"tp.py": "a"}}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent", "does not exist"),
        ("litter", "no submission"),
        ("empty.zip", "no submission"),
        ("cut.zip", "damaged or incomplete"),
        ("class.rar", "not a folder, a zip"),
        ("two", "several downloads.*a.zip.*b.zip"),
    ],
)
def test_a_path_with_nothing_to_grade(tmp_path, name, cause):
    download = zip_bytes(moodle_files(PEOPLE))
    files = {"empty.zip": zip_bytes({}), "cut.zip": download[:99], "class.rar": "Rar!"}
    files |= wrapped(LITTER, "litter") | {"two/a.zip": download, "two/b.zip": download}
    with pytest.raises(Refusal, match=cause):
        find(write_folder(tmp_path, files) / name)


def test_the_fingerprint_follows_names_and_content_but_not_dates(tmp_path):
    file = write_folder(tmp_path, {"a/tp.py": "x = 1"}) / "a" / "tp.py"
    seen = [find(tmp_path)["a"].fingerprint()]
    os.utime(file, (0, 0))
    assert find(tmp_path)["a"].fingerprint() == seen[0]
    file.write_text("x = 2")
    seen.append(find(tmp_path)["a"].fingerprint())
    file.rename(file.with_name("other.py"))
    submission = find(tmp_path)["a"]
    seen.append(submission.fingerprint())
    file.with_name("other.py").unlink()
    assert len({*seen, submission.fingerprint()}) == 4


def test_a_download_is_parsed_once_and_again_when_replaced(tmp_path, monkeypatch):
    parsed = []

    class Counted(ZipFile):
        def __init__(self, path):
            parsed.append(path)
            super().__init__(path)

    monkeypatch.setattr(entries, "ZipFile", Counted)
    for size in (30, 31):
        path = write_zip(tmp_path / "d.zip", moodle_files([Person(n, "x") for n in range(size)]))
        assert len(contents(path, tmp_path / str(size))) == size
    assert len(parsed) == 2
