"""A tar is held to the same limits as a zip."""

import gzip
import random
from contextlib import suppress
from dataclasses import replace

import pytest

from autograder.model.errors import Refusal, Unreadable
from autograder.read.intake import find_submissions

from .samples import RIGHT, tar_bytes
from .solved import COURSE
from .toy import write

LIMITS = replace(COURSE.limits, archive_mb=1, archive_files=20)
GOOD = {"tp.py": RIGHT}
TWO = tar_bytes({"a.py": "a = 1", **GOOD})
BAD = {
    "dots": ("unsafe_archive", tar_bytes(GOOD | {"../../x.py": ""})),
    "absolute": ("unsafe_archive", tar_bytes(GOOD | {"/absent/x.py": ""})),
    "link": ("unsafe_archive", tar_bytes(GOOD | {"x": None})),
    "bomb": ("too_large", tar_bytes({"a": bytes(2 << 20)}, "xz")),
    "bomb in a header": ("too_large", tar_bytes({"a" * (2 << 20): ""}, "gz")),
    "bomb without a tar": ("too_large", gzip.compress(bytes(2 << 20))),
    "many files": ("too_large", tar_bytes({str(n): "" for n in range(21)})),
    "much litter": ("too_large", tar_bytes({f".git/{n}": "" for n in range(501)})),
    "cut between two files": ("damaged_archive", TWO[:1024]),
    "cut in a header": ("damaged_archive", TWO[:1100]),
    "cut in a file": ("damaged_archive", TWO[:1550]),
    "a damaged header": ("damaged_archive", TWO.replace(b"tp.py", b"tq.py")),
    "not a tar": ("damaged_archive", b"Sign in"),
}


def read(folder, archive):
    [submission] = find_submissions(write(folder / "in", {"ada.tar.gz": archive}), LIMITS)
    assert submission.student == "ada"
    return submission.read(folder / "out", COURSE)


@pytest.mark.parametrize(("status", "archive"), BAD.values(), ids=BAD)
def test_a_bad_tar_names_its_cause_and_unpacks_nothing(tmp_path, status, archive):
    with pytest.raises(Unreadable) as raised:
        read(tmp_path, archive)
    assert raised.value.status == status
    assert {file.name for file in tmp_path.rglob("*") if file.is_file()} == {"ada.tar.gz"}


def test_a_virtual_environments_links_are_only_litter(tmp_path):
    assert read(tmp_path, tar_bytes(GOOD | {".venv/bin/python": None})).file == "ada/tp.py"


@pytest.mark.parametrize("compression", ["gz", "bz2", "xz"])
def test_a_tar_damaged_at_random_is_read_right_or_refused(tmp_path, compression):
    draw, whole = random.Random(0), tar_bytes(GOOD, compression)
    for attempt in range(60):
        content = bytearray(whole)
        content[draw.randrange(len(content))] = draw.randrange(256)
        with suppress(Unreadable):
            work = read(tmp_path / str(attempt), bytes(content))
            assert work.program.code("leaf_weight") == RIGHT.strip()


def test_a_class_in_a_tar_is_the_class_in_a_folder(tmp_path):
    files = {"class/ada.py": RIGHT, "class/bob/tp.py": RIGHT, "class/.ipynb_checkpoints/a.py": ""}
    write(tmp_path, {**files, "class.tar.xz": tar_bytes(files, "xz"), "cut.tar": TWO[:1100]})
    from_tar, from_folder = (
        {s.student: s.fingerprints() for s in find_submissions(tmp_path / name, LIMITS)}
        for name in ("class.tar.xz", "class")
    )
    assert from_tar == from_folder and list(from_tar) == ["ada", "bob"]
    with pytest.raises(Refusal, match="cut short"):
        find_submissions(tmp_path / "cut.tar", LIMITS)


def test_a_checkpoint_causes_a_regrade_but_is_no_new_submission(tmp_path):
    [before] = find_submissions(write(tmp_path, {"ada/tp.py": RIGHT}), LIMITS)
    [after] = find_submissions(write(tmp_path, {"ada/.ipynb_checkpoints/tp.py": ""}), LIMITS)
    assert before.fingerprint() == after.fingerprint()
    assert before.fingerprints() != after.fingerprints()


def test_the_first_releases_fingerprints_still_hold(tmp_path):
    """A mark given after opening a student's files is tied to them."""
    others = [".gitignore", "catboost_info/a", ".git/a", ".ipynb_checkpoints/a.py", ".DS_Store"]
    write(tmp_path / "ada", GOOD | dict.fromkeys(others, "a"))
    [submission] = find_submissions(write(tmp_path, {"ada:Zone.Identifier": ""}), LIMITS)
    assert submission.fingerprint().startswith("4b21bc7e38f274bd")
