"""Pictures pasted into an answer reach the marker."""

import base64
import json

import pytest

from autograder.read import load
from autograder.read.pictures import PICTURE_MB

from .samples import PHOTO, PNG, RIGHT, data_uri
from .solved import COURSE, as_colab_script, position, solved
from .toy import write


def answer_to_q4(folder, text, **attachments):
    content = solved(answers={"q4": text})
    content["cells"][position(content, "q4")]["attachments"] = {
        name: {"image/png": base64.encodebytes(picture).decode().splitlines(keepends=True)}
        for name, picture in attachments.items()
    }
    return load(write(folder, {"tp.ipynb": json.dumps(content)}), COURSE).written["q4"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("image.png", "Voici : ![image.png](attachment:image.png)"),
        ("mon calcul (1).png", "![](attachment:mon%20calcul%20%281%29.png)"),
        ("mon calcul (1).png", "![](<attachment:mon calcul (1).png>)"),
        ("a.png", '![](attachment:a.png "Le calcul")'),
        ("a.png", '<img src="attachment:a.png" width=300>'),
        ("unused.png", f"![]({data_uri(PNG)})"),
        ("unused.png", f"![]({data_uri(PNG, 'jpeg')})"),
    ],
)
def test_a_pasted_picture_comes_with_its_answer(tmp_path, name, text):
    answer = answer_to_q4(tmp_path, text, **{name: PNG})
    [(shown, uri)] = answer.pictures.items()
    assert uri == data_uri(PNG)
    assert f"attachment:{shown}" in answer.text and "base64" not in answer.text
    assert not answer.unsure


def test_another_picture_under_the_same_name_is_another_answer(tmp_path):
    first, second = (answer_to_q4(tmp_path, "![](attachment:a)", a=p) for p in (PNG, PHOTO))
    assert first.text != second.text


def test_a_picture_survives_an_export_or_a_markdown_file(tmp_path):
    text = f"![]({data_uri(PHOTO, 'webp')})"
    exported = {"a/tp.py": as_colab_script(solved(answers={"q4": text}))}
    write(tmp_path, exported | {"b/tp.py": RIGHT, "b/answers.md": f"## Question 4\n{text}"})
    for folder in "ab":
        answer = load(tmp_path / folder, COURSE).written["q4"]
        assert list(answer.pictures.values()) == [data_uri(PHOTO, "webp")]


NOT_SHOWN = {
    "a drawing that could hold a script": lambda: data_uri(b"<svg></svg>", "svg+xml"),
    "no picture at all": lambda: data_uri(b"<script>"),
    "cut": lambda: data_uri(PNG)[:-3],
    "too large": lambda: data_uri(PNG + bytes(PICTURE_MB << 20)),
    "a file": lambda: "photo.png",
    "lost": lambda: "attachment:photo.png",
}


@pytest.mark.parametrize("target", NOT_SHOWN.values(), ids=NOT_SHOWN)
def test_a_picture_that_cannot_be_shown_sends_the_marker_to_the_file(tmp_path, target):
    answer = answer_to_q4(tmp_path, f"Voir ![]({target()})")
    assert answer.unsure and answer.pictures == {}
    assert len(answer.text) < 50
