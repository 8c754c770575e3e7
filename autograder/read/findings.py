"""Walk down one file, and note what it says in answer to each question."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

from .asides import LINK, may_hold_answers
from .authors import take_names
from .documents import ENOUGH_TO_TELL, Cell, Document
from .handout import Handout, cells_of, first_line, gist
from .labels import item_number, label
from .pictures import shows_picture
from .pieces import is_program

SHORT_LINE = 20  # in an answer's own cell, a shorter line matches the handout only by chance
STRAY_WORDS = 6  # fewer, outside any question, are taken for a name or a title

_STARTS_AS_CODE = re.compile(r"\s*+(?>(?:#.*+\s++)*)(?:def |class |import |from |@)")
_ADDED_BY_COLAB = re.compile(
    r"(?<=Original file is located at\n).*|^<a href=.*colab-badge\.svg.*", re.MULTILINE
)


@dataclass
class Findings:
    """What one file says, by question."""

    lines: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    code: dict[str, str] = field(default_factory=dict)  # typed below a question
    authors: list[str] = field(default_factory=list)
    has_questions: bool = False
    left_blank: set[str] = field(default_factory=set)  # its placeholder or its cell is there
    doubtful: set[str] = field(default_factory=set)
    mentioned: set[str] = field(default_factory=set)  # as a label inside another answer
    stray_words: int = 0  # typed outside any question
    has_aside: bool = False  # a picture, a link or a comment that may answer any question
    has_link: bool = False
    is_untouched: bool = True  # every line is the handout's

    def text(self, question: str) -> str:
        text = re.sub(r"\n{3,}", "\n\n", "\n".join(self.lines[question])).strip()
        return text if text.strip("*_#>`- \t\n") else ""

    def may_hide(self, question: str) -> bool:
        vanished = self.has_questions and question not in self.left_blank
        anywhere = self.has_aside or self.stray_words >= STRAY_WORDS
        return vanished or anywhere or question in {*self.mentioned, *self.doubtful, *self.code}


def read_findings(document: Document, questions: list[str], handout: Handout) -> Findings:
    """`questions` has the ids in the order of their numbers in this file."""
    cells = [replace(cell, text=_ADDED_BY_COLAB.sub("", cell.text)) for cell in document.cells]
    return _Reader(replace(document, cells=cells), questions, handout).read()


class _Reader:
    """A question runs from its heading to the handout's next heading."""

    def __init__(self, document: Document, questions: list[str], handout: Handout) -> None:
        self.document, self.questions, self.handout = document, questions, handout
        self.is_script = document.form == "script"
        self.found = Findings()
        self.current = ""
        self.labelled = False  # the student's own label opened the current question

    def read(self) -> Findings:
        self.found.authors, cells = take_names(cells_of(self.document), self.handout)
        owned, seen = set(), set()
        for cell in cells:
            if own := next((q for q in self.questions if q in cell.ids), ""):
                self.current, self.labelled = own, False
                self.found.left_blank.add(own)
                if self.handout.answer_placeholder.sub("", cell.text).strip():
                    owned.add(own)
            if (self.current, cell.text) in seen and not self.is_given(cell):
                continue  # a duplicated cell
            seen.add((self.current, cell.text))
            if self.is_given(cell) or own or not self.is_code(cell):
                self.read_text(cell, bool(own))
            else:
                self.read_program(cell)
        order = [self.handout.positions.get(first_line(c.text)) for c in cells if not c.is_code]
        known = [position for position in order if position is not None]
        if not self.is_script and known != sorted(known):  # nothing can be told from what is near
            has_cell = {q for q in self.questions for cell in cells if q in cell.ids}
            displaced = {q for q in set(self.questions) - owned if self.found.text(q)}
            self.found.doubtful |= displaced | (set(self.questions) - has_cell)
        self.read_asides()
        return self.found

    def is_given(self, cell: Cell) -> bool:
        return cell.text.strip() in self.handout.text_cells

    def is_code(self, cell: Cell) -> bool:
        if cell.is_code:
            return self.is_script or is_program(cell.text[:ENOUGH_TO_TELL])
        return bool(_STARTS_AS_CODE.match(cell.text)) and is_program(cell.text[:ENOUGH_TO_TELL])

    def read_program(self, cell: Cell) -> None:
        typed = [
            line for line in cell.text.split("\n") if gist(line) and not self.handout.has(line)
        ]
        self.found.mentioned |= {self.question(label(line)[0]) for line in typed}
        if self.is_script and self.labelled:
            self.current = ""
        elif self.current and typed:
            self.found.code[self.current] = cell.text

    def read_text(self, cell: Cell, is_own: bool) -> None:
        last_given = ""
        for line in cell.text.split("\n"):
            typed, placeholders = self.handout.answer_placeholder.subn("", line)
            given = not placeholders and self.handout.has(line, after=last_given)
            given = given and not (is_own and len(gist(line)) < SHORT_LINE)
            last_given = line if given else ""
            number, rest = label(typed)
            question = self.question(number)
            self.follow(line, question, given)
            if placeholders:
                self.found.left_blank.add(self.current)
            if given or (question and question == self.current and not gist(rest)):
                continue
            is_comment = self.is_script or (cell.is_code and line.lstrip()[:1] in "#%!")
            if self.current or not is_comment:
                self.found.mentioned.add(self.question(item_number(typed)))
                self.found.has_aside |= bool(LINK.search(typed))
            if self.current:
                self.found.lines[self.current].append(typed.strip() if placeholders else typed)
            elif not is_comment:
                self.found.stray_words += _words(typed)
        self.found.lines[self.current].append("")

    def read_asides(self) -> None:
        answered = {gist(line) for lines in self.found.lines.values() for line in lines} - {""}

        def is_typed(line: str) -> bool:
            return not self.handout.has(line)

        def is_new(line: str) -> bool:
            return gist(line) not in answered and is_typed(line)

        lines = self.document.text.split("\n")
        self.found.is_untouched = not any(map(is_typed, filter(gist, lines)))
        self.found.has_link = any(map(is_typed, filter(LINK.search, lines)))
        self.found.has_aside |= any(map(is_typed, filter(shows_picture, lines))) or any(
            may_hold_answers(cell.text, is_new)
            for cell in self.document.cells
            if cell.is_code and cell.text not in self.handout.code_cells
        )

    def follow(self, line: str, question: str, given: bool) -> None:
        """Move to the question that this line opens, or out of the one that it closes."""
        if question and (given or line.startswith("#")) and gist(line).startswith("question"):
            self.current, self.labelled = question, not given
            self.found.has_questions = True
        elif given:
            if line.startswith("#") and gist(line) in self.handout.headings:
                self.current = ""
        elif question and (self.labelled or not self.current):
            self.current, self.labelled = question, True
            self.found.has_questions = True
        else:
            self.found.mentioned.add(question)

    def question(self, number: int) -> str:
        return self.questions[number - 1] if 1 <= number <= len(self.questions) else ""


def _words(line: str) -> int:
    """A lone word is a title or a requirement, but some languages put no space between words."""
    if " " not in line.strip():
        return len(re.findall(r"[^\W\x00-\u024f]", line)) // 2
    return len(re.findall(r"[^\W\d]{2,}", line))
