import shutil

import pytest

from autograder.build import handout, leaks, plan, reference, text
from autograder.model import course


@pytest.fixture
def edit(tmp_path, monkeypatch):
    """Points the builder at a copy of solution/, and gives a way to change that copy."""
    copy = shutil.copytree(course.SOLUTION, tmp_path / "solution")
    for module in (course, handout, leaks, plan, reference, text):
        for name, path in {"SOLUTION": copy, "LESSON": copy / "lesson"}.items():
            if hasattr(module, name):
                monkeypatch.setattr(module, name, path)

    def replace(file, old, new):
        content = (copy / file).read_text(encoding="utf-8")
        assert old in content
        (copy / file).write_text(content.replace(old, new, 1), encoding="utf-8")
        course._load.cache_clear()

    yield replace
    course._load.cache_clear()
