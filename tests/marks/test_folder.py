"""The output folder's files: whole after a crash, and readable among litter."""

import os

import pytest

from autograder.model.store import read_results, save_result, stray_files, write_file

from .synthetic import result


def test_a_write_is_synced_before_and_after_it_takes_the_name(tmp_path, monkeypatch):
    path, seen = tmp_path / "file", []
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", lambda _: seen.append(path.read_text()))
    write_file(path, "new")
    assert seen == ["old", "new"]


def test_a_full_disk_leaves_the_old_content_and_no_draft(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    write_file(tmp_path / "file", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write_file(tmp_path / "file", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_litter_and_copies_among_the_results_are_passed_over(tmp_path):
    save_result(tmp_path, result("zoé"))
    strays = {
        "empty.json": b"",
        "list.json": b"[]",
        "other.json": b'{"a": 1}',
        "binary.json": b"\xff\0",
        "zoé (copy).json": result("zoé", q1="Older.").to_json().encode(),
    }
    for name, content in (strays | {"._zoé.json": b"\0\5\26\7", "Thumbs.db": b""}).items():
        (tmp_path / "results" / name).write_bytes(content)
    (tmp_path / "results/folder.json").mkdir()
    results = read_results(tmp_path)
    assert results == {"zoé": result("zoé")}
    assert {path.name for path in stray_files(tmp_path, results)} == set(strays)
