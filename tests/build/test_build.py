"""What the builder ships, and what it refuses to."""

import ast
import json
import re
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import nbformat
import pytest

from autograder.build import build, handout, leaks, text
from autograder.build.leaks import refuse_leaks
from autograder.build.release import release_notebook
from autograder.build.source import source_notebook
from autograder.model.course import ASSIGNMENT, course_names, load_course
from autograder.model.errors import Refusal
from autograder.model.words import LANGUAGES, words

from .running import POINTS, blank_notebook


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and not re.search(r"/\.|__pycache__", f"/{path.relative_to(folder)}")
    }


def cells(notebook):
    return {cell.id: cell for cell in notebook.cells}


def zipped(name, content):
    with ZipFile(buffer := BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("built")
    build(root / "assignment", root / "dist" / "tp.zip")
    return root


def test_committed_assignment_is_up_to_date(built):
    fresh, committed = files_in(built / "assignment"), files_in(ASSIGNMENT)
    stale = sorted(name for name in fresh | committed if fresh.get(name) != committed.get(name))
    assert not stale, "Run `make assignment`, and delete from assignment/ what it does not write."


def test_zip_holds_the_folder_and_no_date(built):
    with ZipFile(built / "dist" / "tp.zip") as archive:
        content = {name.split("/", 1)[1]: archive.read(name) for name in archive.namelist()}
        assert {entry.date_time[0] for entry in archive.infolist()} == {1980}
    assert content == files_in(built / "assignment")


@pytest.mark.parametrize("language", LANGUAGES)
def test_instructor_gets_one_nbgrader_assignment_a_language(built, language):
    folder = built / "dist" / "source" / f"tp_boosting_{language}"
    notebook = nbformat.read(folder / f"{folder.name}.ipynb", as_version=4)
    marks = [cell.metadata.get("nbgrader", {}).get("points", 0) for cell in notebook.cells]
    assert sum(marks) == load_course().max_points
    assert 'points("fit")' in cells(notebook)["check_fit"].source
    assert (folder / "selfcheck.pyz").exists()


@pytest.mark.parametrize("language", LANGUAGES)
def test_release_keeps_the_conventions_that_grading_relies_on(language):
    notebook = blank_notebook(language)
    by_id = cells(notebook)
    assert notebook.metadata.tp.language == language
    assert f'check = Checker(globals(), language="{language}")' in by_id["setup"].source
    for name, exercise in load_course().exercises.items():
        assert by_id[exercise.method_of or name].metadata.nbgrader.solution
        assert by_id[f"check_{name}"].source.startswith(f'check("{name}")  # ')
        assert by_id[f"check_{name}"].metadata.nbgrader.points == exercise.points
        assert f"({text.points(exercise.points, language)})" in by_id[f"statement_{name}"].source
        assert "<details>" in by_id[f"statement_{name}"].source
    for question in load_course().written:
        place = list(by_id).index(question)
        prompt, answer, following = notebook.cells[place - 1 : place + 2]
        assert prompt.source.startswith(f"### Question {question[1:]}")
        assert answer.source == words("handout", language)["your_answer"]
        assert (following.cell_type, following.source[0]) == ("markdown", "#")
    assert not re.search(r"brentq|model answers|HINT|<<|<%|# if |\btr\(", nbformat.writes(notebook))


@pytest.mark.parametrize("course", course_names())
def test_both_languages_have_the_same_cells_code_and_numbers(course):
    def gist(cell, language):
        if cell.cell_type == "code":
            return re.sub(r"Constant\(value=(['\"]).*?\1\)", "", ast.dump(ast.parse(cell.source)))
        plain = re.sub(r"[,\u00a0](?=000)", "", cell.source)
        if language == "fr":
            plain = re.sub(r"(?<=\d)(,|\{,\})(?=\d)", ".", plain)
        return set(re.findall(r"\d+(?:\.\d+)?|`[^`]+`", plain)), plain.count("<details>")

    french, english = (
        source_notebook(language, load_course(course)).cells for language in LANGUAGES
    )
    for left, right in zip(french, english, strict=True):
        assert (left.id, gist(left, "fr")) == (right.id, gist(right, "en"))


def test_given_cells_rebind_no_name_that_an_answer_uses():
    def top_level_names(cell):
        top = ast.parse(cell.source).body
        defined = {s.name for s in top if isinstance(s, ast.FunctionDef | ast.ClassDef)}
        for statement in top:
            if not isinstance(statement, ast.FunctionDef | ast.ClassDef):
                for node in ast.walk(statement):
                    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                        defined.add(node.id)
                    elif isinstance(node, ast.alias):
                        defined.add(node.asname or node.name)
        return defined

    bound = [
        name
        for cell in blank_notebook("en").cells
        if cell.cell_type == "code"
        for name in top_level_names(cell)
    ]
    assert len(bound) == len(set(bound))
    assert not {"X", "y", "r", "model", "loss_fn", "alpha", "delta"} & set(bound)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("### END SOLUTION", "", "unbalanced"),
        ("### BEGIN SOLUTION", "", "unbalanced"),
        ("### BEGIN SOLUTION", "### BEGIN SOLUTON", "misspelt"),
        ("### END SOLUTION", "# end solution", "misspelt"),
        ("### BEGIN SOLUTION", "### BEGIN  SOLUTION", "misspelt"),
        ("### BEGIN SOLUTION", "residual = y - f_hat\n    ### BEGIN SOLUTION", "outside"),
    ],
)
def test_faulty_marker_stops_the_build(edit, tmp_path, old, new, complaint):
    edit("reference.py", old, new)
    with pytest.raises(Refusal, match=rf"reference.py, line \d+: .*{complaint}"):
        build(tmp_path / "assignment", tmp_path / "tp.zip")
    assert not (tmp_path / "assignment").exists()


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("fr.md", "<!-- hessians -->", "<!-- hesians -->", "fr.md has no section 'hessians'"),
        ("fr.md", "<!-- hessians -->", "<!-- fit -->", "two sections 'fit'"),
        ("cells.py", "# %% exercise hessians\n", "", "no place for hessians"),
        ("cells.py", "# %% question q2", "# %% questoin q2", "cannot make a cell"),
        ("cells.py", "check.summary()", "### BEGIN SOLUTION", "belong in reference.py"),
        ("fr.md", "<% if fit %>", "<% if fitt %>", "introduction: 'fitt' is undefined"),
        ("cells.py", 'ax.set(ylabel="$y$")', "grow_tree", "uses grow_tree of match_xgboost"),
        ("marking.md", "### Model answer (fr)", "### Réponse", "Question 1, has no section"),
    ],
)
def test_faulty_lesson_is_refused_by_name(edit, file, old, new, complaint):
    edit(f"lesson/{file}", old, new)
    with pytest.raises(Refusal, match=complaint):
        source_notebook("fr")


def test_answer_with_no_markers_at_all_is_refused(edit):
    edit("reference.py", "    ### BEGIN SOLUTION\n", "")
    edit("reference.py", "    ### END SOLUTION\n", "")
    with pytest.raises(Refusal, match="no solution markers in squared_loss"):
        source_notebook("fr")


def test_answer_in_a_hint_stops_the_build(edit, tmp_path, monkeypatch):
    monkeypatch.setattr(handout, "_kit", lambda extra: b"")
    edit("lesson/en.md", "\nHINT ", "\nHINT Write `return 0.5*(y-f_hat)**2`. ")
    with pytest.raises(Refusal, match=r"tp_boosting_en\.ipynb would give away a solution line"):
        build(tmp_path / "assignment", tmp_path / "tp.zip")
    assert not (tmp_path / "assignment").exists()


@pytest.mark.parametrize(
    ("secret", "kind"),
    [
        (f"SEED = {load_course().seed:_}", "the grading seed"),
        ("return -G/(H + reg_lambda)", "a solution line"),
        (text.model_answer("q2", "fr")[150:500], "a model answer"),
        ("return jnp.sinh(y - f_hat) * 1234", "a known mistake"),
    ],
    ids=["seed", "solution", "model answer", "mistake"],
)
def test_leak_is_found_inside_the_kit(edit, secret, kind):
    mistake = "def slip(y, f_hat):\n    return jnp.sinh(y - f_hat) * 1234\n"
    (leaks.SOLUTION / "mistakes" / "synthetic.py").write_text(mistake)
    kit = zipped("inner.zip", zipped("records.json", json.dumps({"text": secret})))
    with pytest.raises(Refusal, match=f"kit.pyz/inner.zip/records.json would give away {kind}"):
        refuse_leaks({"kit.pyz": kit})


def test_new_exercise_needs_only_the_course_files(edit):
    edit("course.toml", "\n[written]", "cubic_loss = { points = 1.5 }\n\n[written]")
    new = '''\
from math import pow as power


def _cube(size):
    return power(size, 3)


def cubic_loss(y, f_hat):
    """|r|³."""
    ### BEGIN SOLUTION
    return _cube(abs(y - f_hat))
    ### END SOLUTION


def leaf_weight('''
    edit("reference.py", "def leaf_weight(", new)
    edit("lesson/cells.py", "# %% text recap", "# %% text recap\n# %% exercise cubic_loss")
    edit("lesson/fr.md", "<!-- recap -->", "<!-- cubic_loss -->\nLe cube.\n\n<!-- recap -->")

    solved = source_notebook("fr")
    exec(cells(solved)["cubic_loss"].source, namespace := {})
    assert namespace["cubic_loss"](1, 3) == 8
    release = cells(release_notebook(solved, "fr"))
    number = len(POINTS) + 1
    assert f"{number}\u00a0: `cubic_loss` (1,5 point)" in release["statement_cubic_loss"].source
    assert f"{number} exercices" in release["introduction"].source
    assert release["cubic_loss"].source.splitlines()[3:] == [
        "    # VOTRE CODE ICI",
        "    raise NotImplementedError",
    ]
