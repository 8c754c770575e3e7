"""The written questions' prompts and marking guides, as Markdown, from the course's files."""

import json
import re

from ..model.course import ASSIGNMENT, SOLUTION, Course


def prompts(course: Course, language: str) -> dict[str, str]:
    handout = ASSIGNMENT / f"{course.name}_{language}.ipynb"
    cells = json.loads(handout.read_bytes())["cells"] if handout.exists() else []
    sources = {cell.get("id"): "".join(cell["source"]) for cell in cells}
    return {
        name: sources.get(f"question_{name}", f"### Question {number}")
        for number, name in enumerate(course.written, 1)
    }


def marking_guides() -> dict[str, str]:
    """By question, each followed by what the file says of all questions, under its title."""
    path = SOLUTION / "lesson" / "marking.md"
    text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
    sections = re.findall(r"^## Question (\d+)[^\n]*\n(.*?)(?=^## |\Z)", text, re.M | re.S)
    general = text.partition("\n## ")[0].partition("\n")[2].strip()
    return {f"q{number}": f"{guide.strip()}\n\n{general}" for number, guide in sections}
