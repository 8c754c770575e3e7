"""Students' Markdown: all that they typed is shown, and none of it acts."""

import pytest
from bs4 import BeautifulSoup

from autograder.marks.markup import LONGEST_TEXT, render

from .synthetic import PICTURE


@pytest.mark.parametrize(
    ("text", "tag", "shown"),
    [
        (r"$\nu < 1$", "math", "ν<1"),
        (r"$\text{a<b&c}$", "mtext", "a<b&c"),
        (r"soit \(x^2\)", "msup", "x2"),
        (r"\[x^2\]", "msup", "x2"),
        (r"$$\begin{aligned}a&=b\\c&=d\end{aligned}$$", "mtr", "a=b"),
        (r"$x^$", "code", "x^"),
        (r"$\def\a{\a\a}\a$", "code", r"\def\a{\a\a}\a"),
        ("a <b et c> d <!-- e -->", "p", "a <b et c> d <!-- e -->"),
        ("[1]: source", "p", "[1]: source"),
        ("![x](https://example.invalid/x.png)", "code", "![x](https://example.invalid/x.png)"),
        ("*a* " * LONGEST_TEXT, "pre", "*a* " * LONGEST_TEXT),
    ],
    ids=range(11),
)
def test_what_is_shown(text, tag, shown):
    assert BeautifulSoup(render(text), "html.parser").find(tag).text == shown


@pytest.mark.parametrize("formula", ["$$x$$", r"\[x\]", "$$\nx\n$$", r"\begin{align}x\end{align}"])
def test_the_words_after_a_formula_are_kept(formula):
    html = render(f"{formula} puis\n\nensuite\n\n$$y$$")
    assert "puis" in html and "<p>ensuite</p>" in html


@pytest.mark.parametrize("text", ["![](attachment:a)", '<img width=9 src="attachment:a">', ""])
def test_a_pasted_picture_is_shown_once(text):
    page = BeautifulSoup(render(text, {"a": PICTURE}), "html.parser")
    assert ([img["src"] for img in page("img")], page.text.strip()) == ([PICTURE], "")
