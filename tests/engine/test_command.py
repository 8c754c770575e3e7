"""`make grade` and `autograder grade`, as a TA runs them."""

import io
import json
import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile

import psutil
import pytest

from autograder.model.course import ASSIGNMENT, DATA, ROOT, load_course
from autograder.model.store import locked
from tests.read.solved import new_cell, solved
from tests.synthetic import (
    COMMAND,
    IMPORTS,
    autograder,
    grades,
    overriding,
    squared_loss_that,
    write_class,
)

from .mishaps import RUNAWAYS

EXERCISES = load_course().exercises
RIGHT_PAIR = squared_loss_that("pass")


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def untidy_notebook():
    notebook = solved()
    junk = ["!pip install nothing", "import nothing", "while True: pass", "input()", "def oops(:"]
    notebook["cells"] = [*(new_cell(code, "code") for code in junk), *notebook["cells"][::-1]]
    notebook["cells"] += json.loads((ASSIGNMENT / "tp_boosting_fr.ipynb").read_bytes())["cells"]
    notebook["cells"][0]["outputs"] = [
        {"output_type": "stream", "name": "x", "text": "x" * 50_000_000}
    ]
    notebook["metadata"]["kernelspec"]["name"] = "unknown"
    return json.dumps(notebook)


def test_one_class_with_every_kind_of_mishap_gets_the_marks_it_deserves(tmp_path):
    quick = [action for action, mistake in RUNAWAYS.values() if mistake != "timeout"]
    actions = ["while True: pass", "time.sleep(600)", f"open({str(ROOT / 'Makefile')!r})", *quick]
    functions = [name for name, exercise in EXERCISES.items() if not exercise.method_of]
    students, deserved = {}, {}
    for number, start in enumerate(range(0, len(actions), 9)):
        broken = dict(zip(functions[number::], actions[start : start + 9], strict=False))
        bodies = {n: a.replace("squared_loss(y, f_hat)", f"{n}()") for n, a in broken.items()}
        code = "".join(f"def {n}(*a, **k): exec({body!r})\n" for n, body in bodies.items())
        students[f"runaway-{number}.py"] = overriding(code)
        deserved[f"runaway-{number}"] = 90 - sum(EXERCISES[name].points for name in broken)
    students |= {
        "untidy/__MACOSX/._tp.ipynb": b"\0\5\26\7",
        "untidy/travail/Copie de tp (1).ipynb": untidy_notebook(),
        "zipped.zip": zipped({"tp/rendu.py": "\ufeff" + RIGHT_PAIR.replace("\n", "\r\n")}),
        "syntax.py": RIGHT_PAIR.replace("    pass", "    pass)"),
        "=1+1 <b>é\x1b[2J.py": RIGHT_PAIR,
        "escape.zip": zipped({"../out.py": RIGHT_PAIR}),
        "truncated.ipynb": '{"cells": [',
    }
    deserved |= {"untidy": 90, "zipped": 4, "syntax": 3.25, "escape": None, "truncated": None}
    folder, out = write_class(tmp_path / "remises d'été $(x)", students), tmp_path / "les résultats"
    made = subprocess.run(
        ["make", "grade", f"SUBMISSIONS={folder}", f"OUT={out}", f"FLAGS=--remember={tmp_path}/m"],
        cwd=ROOT, capture_output=True, text=True, timeout=500, check=True,
    )  # fmt: skip

    rows = grades(out)
    [formula] = rows.keys() - deserved.keys()
    assert formula.startswith("'=1+1")
    totals = {
        student: float(row["total"]) if row["total"] else None for student, row in rows.items()
    }
    assert totals == deserved | {formula: 4}
    assert (rows["escape"]["status"], rows["truncated"]["status"]) == (
        "unsafe_archive",
        "invalid_notebook",
    )
    assert "\x1b" not in made.stdout
    assert str(out / "grades.csv") in made.stdout
    record = json.loads((out / "results/syntax.json").read_bytes())
    assert record["format"] == 1
    assert record["exercises"]["squared_loss"]["mistake"] == "syntax_error"
    assert (
        record["exercises"]["absolute_loss"] | {"points": 2, "max": 2, "mistake": None}
        == record["exercises"]["absolute_loss"]
    )


@pytest.fixture
def small_class(tmp_path):
    leaf = "def leaf_weight(G, H, reg_lambda=1.0): return {} * G / (H + reg_lambda)"
    files = {f"s{n}.py": f"{IMPORTS}{leaf.format(n % 2 - 1)}" for n in range(5)}
    slow = squared_loss_that("time.sleep(0.3)")
    return write_class(tmp_path / "class", files | {"z.py": slow})


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_no_process_and_the_next_goes_on(small_class, tmp_path, ending):
    out = tmp_path / "out"
    run = subprocess.Popen([*COMMAND, "grade", small_class, "--out", out], stderr=subprocess.PIPE)
    for _ in range(4000):
        if list(out.glob("results/*.json")) or run.poll() is not None:
            break
        time.sleep(0.05)
    descendants = psutil.Process(run.pid).children(recursive=True)
    run.send_signal(ending)
    assert b"Traceback" not in run.communicate(timeout=60)[1]
    alive = psutil.wait_procs(descendants, timeout=5)[1]
    assert descendants
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []

    done = len(list(out.glob("results/*.json")))
    assert (
        f"{6 - done} graded, {done} unchanged"
        in autograder("grade", small_class, "--out", out).stdout
    )
    assert [row["total"] for row in grades(out).values()] == ["2", "1.25", "2", "1.25", "2", "4"]


def test_a_regrade_touches_what_changed_and_marks_do_not_depend_on_cores(small_class, tmp_path):
    (small_class / "z.py").unlink()
    out, other = tmp_path / "out", tmp_path / "other"
    autograder("grade", small_class, "--out", out, check=True)
    one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    subprocess.run([*one_core, *COMMAND, "grade", small_class, "--out", other], check=True)
    for name in ("grades.csv", "results/s1.json"):
        assert (out / name).read_bytes() == (other / name).read_bytes()
    assert "0 graded, 5 unchanged" in autograder("grade", small_class, "--out", out).stdout

    (small_class / "s0.py").replace(small_class / "s1.py")
    summary = autograder("grade", small_class, "--out", out).stdout
    assert "1 graded, 3 unchanged, 1 kept" in summary
    assert "s1: leaf_weight 1.25 -> 2 (the submission changed)" in summary
    assert grades(out)["s0"]["total"] == "2"
    assert (
        "1 graded, 0 unch" in autograder("grade", small_class, "--out", out, "--student=s2").stdout
    )


def test_a_failed_write_stops_the_run_and_keeps_earlier_results(small_class, tmp_path):
    (small_class / "z.py").unlink()
    out = tmp_path / "out"
    autograder("grade", small_class, "--out", out, "--student=s0", check=True)
    obstacle = out / "results/s4.json"
    obstacle.mkdir()
    stopped = autograder("grade", small_class, "--out", out)
    assert stopped.returncode == 1
    assert "Finished work is kept" in stopped.stderr.splitlines()[-1]
    obstacle.rmdir()
    assert " 0 unchanged" not in autograder("grade", small_class, "--out", out, check=True).stdout
    assert len(grades(out)) == 5


def test_each_wrong_call_gets_one_clear_line(small_class, tmp_path):
    (tmp_path / "empty").mkdir()
    out = tmp_path / "out"
    with locked(out):
        for arguments, words in [
            (["grade", tmp_path / "absent"], "does not exist"),
            (["grade", tmp_path / "empty"], "holds no submission"),
            (["grade", tmp_path], "must lie outside"),
            (["grade", small_class, "--student=nobody"], "no student called"),
            (["grade", small_class], "Another run"),
            (["export", "sheet.csv"], "holds no results"),
        ]:
            done = autograder(*arguments, "--out", out)
            assert done.returncode == 1
            assert words in done.stderr
            assert done.stderr.count("\n") == 1


def test_with_no_arguments_the_sample_class_is_graded_apart(tmp_path):
    done = autograder("grade", cwd=tmp_path, check=True)
    assert "synthetic sample class" in done.stdout
    rows = grades(tmp_path / "sample-results")
    assert len(rows) == len(list((DATA / "sample_class").iterdir())) == 12
    assert {"0", "90"} < {row["total"] for row in rows.values()}
    assert "sample-results/team" in autograder("split", "--markers=Ana", cwd=tmp_path).stdout


def test_bare_commands_go_on_with_the_last_real_class(tmp_path):
    def run(*arguments):
        done = autograder(*arguments, "--remember=last", cwd=tmp_path)
        return done.stdout + done.stderr

    early = write_class(tmp_path / "early", {"a.py": RIGHT_PAIR, "b.zip": b"PK\3\4 cut short"})
    late = write_class(tmp_path / "late", {"a.py": f"# Late\n{RIGHT_PAIR}"})
    out = tmp_path / "elsewhere"
    run("grade", early, "--out", out)
    run("grade", late, "--out", out)
    assert "1 graded, 1 unchanged." in run("grade")  # the damaged archive is tried again
    assert (out / "submitted/a/a.py").read_bytes() == (late / "a.py").read_bytes()
    assert [path.read_bytes() for path in out.glob("submitted/b/*")] == [b"PK\3\4 cut short"]
    assert str(out / "team/Ana.html") in run("split", "--markers=Ana")
    (out / "marks.db").unlink()
    assert "marks.db is missing" in run("grade")
    shutil.rmtree(early)
    shutil.rmtree(late)
    assert "is no longer there" in run("grade")
    assert not (tmp_path / "sample-results").exists()


def test_an_appeal_under_pytest_fails_the_same_properties(tmp_path, judge):
    source = overriding("def leaf_weight(G, H, reg_lambda=2.0): return -G / (H + reg_lambda)")
    write_class(tmp_path, {"appel é.py": source})
    command = [sys.executable, "-m", "pytest", "tests/exercises", "-q", "-k", "leaf_weight"]
    output = subprocess.run(
        [*command, "-p", "no:cacheprovider", "--submission", tmp_path / "appel é.py"],
        cwd=ROOT, capture_output=True, text=True, timeout=300,
    ).stdout  # fmt: skip
    failed = [line.split("::")[1].split("[")[0] for line in output.splitlines() if "FAILED" in line]
    result = judge(source, "leaf_weight")["leaf_weight"]
    assert failed == [name for name, passed in result.properties.items() if not passed] != []
    assert f"leaf_weight: {result.points}/2" in output
