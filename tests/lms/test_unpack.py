"""A bad archive costs its own student a status, and nobody else anything."""

import os
import random
from contextlib import suppress
from dataclasses import replace
from zipfile import ZIP_BZIP2, ZIP_STORED

import pytest

from autograder.model.course import load_course
from autograder.model.errors import Unreadable
from autograder.read.intake import find_submissions
from autograder.read.intake.unpack import Unpacked

from .fixtures import Person, moodle_files, write_folder, write_zip, zip_bytes, zip_link

LIMITS = replace(load_course().limits, archive_mb=1, archive_files=20)
GOOD = {"tp.py": "answer = 1\n"}
HALF_MB = bytes(600_000)


def nested(depth):
    return zip_bytes({"in.zip": nested(depth - 1)} if depth > 1 else GOOD)


def encrypted():
    content = bytearray(zip_bytes(GOOD))
    content[content.index(b"PK\1\2") + 8] |= 1
    return bytes(content)


def with_a_false_size():
    content = bytearray(zip_bytes({"tp.py": HALF_MB * 4}))
    at = content.index(b"PK\1\2") + 24
    content[at : at + 4] = (10).to_bytes(4, "little")
    return bytes(content)


def unpack_one(tmp_path, files):
    [submission] = find_submissions(write_folder(tmp_path / "in" / "a", files).parent, LIMITS)
    return submission.unpack(tmp_path / "out"), written(tmp_path / "out")


def written(folder):
    return sorted(str(file.relative_to(folder)) for file in folder.rglob("*") if not file.is_dir())


BAD_ARCHIVES = {
    "dots": ("unsafe_archive", zip_bytes(GOOD | {"../../x.py": ""})),
    "backslashes": ("unsafe_archive", zip_bytes(GOOD | {"..\\..\\x.py": ""})),
    "absolute": ("unsafe_archive", zip_bytes(GOOD | {"/absent/x.py": ""})),
    "drive": ("unsafe_archive", zip_bytes(GOOD | {"C:\\x.py": ""})),
    "link": ("unsafe_archive", zip_bytes([*GOOD.items(), (zip_link("x"), "..")])),
    "long path": ("unsafe_archive", zip_bytes({"d/" * 3000 + "tp.py": ""})),
    "deep": ("unsafe_archive", nested(5)),
    "bomb": ("too_large", zip_bytes({"a": HALF_MB, "b": HALF_MB})),
    "spread": ("too_large", zip_bytes({f"{n}.zip": zip_bytes({"a": HALF_MB}) for n in "ab"})),
    "many files": ("too_large", zip_bytes({str(n): "" for n in range(21)})),
    "many folders": ("too_large", zip_bytes({f"{n}/": "" for n in range(501)})),
    "false size": ("damaged_archive", with_a_false_size()),
    "cut": ("damaged_archive", zip_bytes(GOOD)[:40]),
    "not a zip": ("damaged_archive", b"Rar!"),
    "flipped": ("damaged_archive", zip_bytes(GOOD, ZIP_STORED).replace(b"= 1", b"= 2")),
    "password": ("encrypted_archive", encrypted()),
    "bzip2": ("unsupported_archive", zip_bytes(GOOD, ZIP_BZIP2)),
}


@pytest.mark.parametrize("case", BAD_ARCHIVES)
def test_a_bad_archive_is_refused_for_its_student_alone(tmp_path, case):
    status, archive = BAD_ARCHIVES[case]
    files = moodle_files([Person(1, "a", {"tp.zip": archive}), Person(2, "b", GOOD)])
    bad, good = find_submissions(write_zip(tmp_path / "d.zip", files), LIMITS)
    with pytest.raises(Unreadable) as refusal:
        bad.unpack(tmp_path / "bad")
    assert refusal.value.status == status
    assert bad.fingerprint() != good.fingerprint()
    assert good.unpack(tmp_path / "good") == Unpacked()
    assert [f for f in written(tmp_path) if not f.startswith("bad/")] == ["d.zip", "good/tp.py"]


@pytest.mark.parametrize(
    "name",
    [
        "A_1_assignsubmission_file/../B_2_assignsubmission_file/tp.py",
        "A_1_assignsubmission_file_..",
        "A_1_assignsubmission_file_.",
        "../B_2_assignsubmission_file/tp.py",
        "/absent/tp.py",
        zip_link("A_1_assignsubmission_file"),
    ],
)
@pytest.mark.parametrize("given", ["d.zip", "."])
def test_a_bad_entry_in_the_download_itself(tmp_path, name, given):
    files = [(name, "forged"), *moodle_files([Person(2, "B", GOOD)]).items()]
    write_zip(tmp_path / "d.zip", files)
    found = {s.student: s for s in find_submissions(tmp_path / given, LIMITS)}
    found.pop("moodle-2").unpack(tmp_path / "good")
    [bad] = found.values()
    with pytest.raises(Unreadable, match=r"leads out|link"):
        bad.unpack(tmp_path / "bad")
    assert written(tmp_path) == ["d.zip", "good/tp.py"]
    assert (tmp_path / "good" / "tp.py").read_text() == GOOD["tp.py"]


def test_links_and_pipes_in_a_folder_are_never_read(tmp_path):
    secret = write_folder(tmp_path / "secret", GOOD)
    folder = write_folder(tmp_path / "in", {"a/tp.py": ""})
    (folder / "a" / "other.py").symlink_to(secret / "tp.py")
    (folder / "a" / "data").symlink_to(secret)
    (folder / "b.py").symlink_to(secret / "tp.py")
    (folder / "c").symlink_to(secret)
    os.mkfifo(folder / "d.py")
    first, *others = submissions = find_submissions(folder, LIMITS)
    assert len({submission.fingerprint() for submission in submissions}) == 4
    assert len(first.unpack(tmp_path / "out").left_out) == 2
    for other in others:
        with pytest.raises(Unreadable, match="link"):
            other.unpack(tmp_path / "out")
    assert written(tmp_path / "out") == ["tp.py"]


def test_zips_are_unpacked_whatever_their_name_but_the_kit_is_not(tmp_path):
    files = {"a.ZIP": nested(2), "b.ipynb": nested(1), "selfcheck.pyz": nested(1), "c.py": "PK = 1"}
    report, names = unpack_one(tmp_path, files)
    assert names == ["a/in/tp.py", "b/tp.py", "c.py", "selfcheck.pyz"]
    assert len(report.repairs) == 3


def test_a_damaged_zip_beside_the_answers_stays_as_it_came(tmp_path):
    report, names = unpack_one(tmp_path, GOOD | {"data.zip": nested(1)[:40]})
    assert names == ["data.zip", "tp.py"]
    assert report.left_out["data.zip"].status == "damaged_archive"


def test_a_virtual_environment_does_not_count_against_the_limits(tmp_path):
    files = [(f"venv/lib/{n}.py", HALF_MB if n < 2 else "") for n in range(30)]
    files += [(zip_link("venv/bin/python"), "python3"), ("venv/tp.py", "")]
    assert unpack_one(tmp_path, {"p.zip": zip_bytes(files)})[1] == ["p/venv/tp.py"]


def test_clashing_and_overlong_names_lose_no_file(tmp_path):
    names = ["x", "x/tp.py", "x/tp.py", "x", "é" * 300 + ".py"]
    _, kept = unpack_one(tmp_path, {"p.zip": zip_bytes([(name, "") for name in names])})
    assert len(kept) == 5
    assert sum(name.endswith(".py") for name in kept) == 3


def test_a_zip_damaged_at_random_is_unpacked_right_or_refused(tmp_path):
    draw, whole = random.Random(0), zip_bytes({"é/tp.py": GOOD["tp.py"], "in.zip": nested(1)})
    intact = 0
    for attempt in range(400):
        content = bytearray(whole)
        for _ in range(draw.randint(1, 3)):
            content[draw.randrange(len(content))] = draw.randrange(256)
        with suppress(Unreadable):
            folder = tmp_path / str(attempt)
            _, names = unpack_one(folder, {"p.zip": bytes(content)})
            code = [(folder / "out" / name).read_text() for name in names if name.endswith(".py")]
            assert set(code) <= {GOOD["tp.py"]}
            intact += len(code) == 2
    assert 0 < intact < 400
