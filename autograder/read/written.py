"""Find the answers to the written questions. Where one may have been missed, say so."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from ..model.results import WrittenAnswer
from .documents import Cell, Document
from .exports import cells_of_script
from .files import suffix
from .handout import Handout, first_line, gist
from .pieces import is_program

SHORT_LINE = 20  # in an answer's own cell, a shorter line matches the handout only by chance
STRAY_WORDS = 6  # fewer, outside any question, are taken for a name or a title

_PLACEHOLDER = re.compile(
    r"[*_]{0,3}(?:Votre r\S{1,2}ponse ici|Your answer here)\.?[*_]{0,3}",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"[\W_]{0,12}(?:(?:ma |my )?(?:r\S{1,2}ponse|answer)\W{0,3}(?:à la |to )?)?"
    r"(?:question|q|r\S{1,2}ponse|answer)[\W_]{0,3}(?:n[°o] ?)?(\d{1,3})(?!\d)(.*)",
    re.IGNORECASE,
)
_STARTS_AS_CODE = re.compile(r"\s*+(?>(?:#.*+\s++)*)(?:def |class |import |from |@)")
_IMAGE = re.compile(r"!\[|<img")


@dataclass
class Findings:
    """What one file says, by question."""

    lines: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    code: dict[str, str] = field(default_factory=dict)  # typed below a question
    has_questions: bool = False
    left_blank: set[str] = field(default_factory=set)  # its placeholder or its cell is there
    doubtful: set[str] = field(default_factory=set)
    mentioned: set[str] = field(default_factory=set)  # as a label inside another answer
    stray_words: int = 0

    def text(self, question: str) -> str:
        text = re.sub(r"\n{3,}", "\n\n", "\n".join(self.lines[question])).strip()
        return text if text.strip("*_#>`- \t\n") else ""

    def may_hide(self, question: str) -> bool:
        vanished = self.has_questions and question not in self.left_blank
        elsewhere = question in self.mentioned or self.stray_words >= STRAY_WORDS
        return vanished or elsewhere or question in self.doubtful or question in self.code


def written_answers(
    documents: list[Document], questions: list[str], handout: Handout, unread: bool
) -> tuple[dict[str, WrittenAnswer], list[str]]:
    """The answers and the repairs. The graded file comes first.

    `unread` says that there is also a file that we cannot look into.
    """
    documents = [documents[0], *map(_prose_unless_python, documents[1:])]
    files = {d.name: _Reader(questions, handout).read(d) for d in documents}
    answers, repairs = {}, []
    for question in questions:
        versions: dict[str, tuple[str, str]] = {}
        for name, found in files.items():
            if text := found.text(question):
                versions.setdefault(gist(text), (name, text))
        if not versions:
            code = "\n".join(found.code.get(question, "") for found in files.values()).strip()
            unsure = unread or any(found.may_hide(question) for found in files.values())
            answers[question] = WrittenAnswer(code, unsure)
            continue
        texts = [f"[{n}]\n\n{text}" if len(versions) > 1 else text for n, text in versions.values()]
        if len(versions) > 1:
            repairs.append(f"{len(versions)} files answer {question} differently: all are shown.")
        text = "\n\n".join(texts)
        doubtful = any(question in files[name].doubtful for name, _ in versions.values())
        answers[question] = WrittenAnswer(text, doubtful or bool(_IMAGE.search(text)))
    return answers, repairs


def _prose_unless_python(document: Document) -> Document:
    if document.form != "script" or suffix(document.name) == ".py":
        return document
    return Document(document.name, "text", [Cell(document.cells[0].text, is_code=False)])


class _Reader:
    """Walks down a file. A question runs from its heading to the handout's next heading."""

    def __init__(self, questions: list[str], handout: Handout) -> None:
        self.questions, self.handout = questions, handout
        self.found = Findings()
        self.current = ""
        self.labelled = False  # the student's own label opened the current question

    def read(self, document: Document) -> Findings:
        is_script = document.form == "script"
        cells = cells_of_script(document.cells[0].text) if is_script else document.cells
        owned, seen = set(), set()
        for cell in cells:
            if own := next((q for q in self.questions if q in cell.ids), ""):
                self.current, self.labelled = own, False
                self.found.left_blank.add(own)
                if _PLACEHOLDER.sub("", cell.text).strip():
                    owned.add(own)
            if (self.current, cell.text) in seen and not self.is_given(cell):
                continue  # a duplicated cell
            seen.add((self.current, cell.text))
            if self.is_given(cell) or own or not self.is_code(cell, is_script):
                self.read_text(cell, bool(own), is_script)
            else:
                self.read_program(cell, is_script)
        order = [self.handout.positions.get(first_line(c.text)) for c in cells if not c.is_code]
        known = [position for position in order if position is not None]
        if not is_script and known != sorted(known):  # nothing can be told from what is near
            has_cell = {q for q in self.questions for cell in cells if q in cell.ids}
            displaced = {q for q in set(self.questions) - owned if self.found.text(q)}
            self.found.doubtful |= displaced | (set(self.questions) - has_cell)
        return self.found

    def is_given(self, cell: Cell) -> bool:
        return cell.text.strip() in self.handout.text_cells

    def is_code(self, cell: Cell, is_script: bool) -> bool:
        if cell.is_code:
            return is_script or is_program(cell.text)
        return bool(_STARTS_AS_CODE.match(cell.text)) and is_program(cell.text)

    def read_program(self, cell: Cell, is_script: bool) -> None:
        typed = [
            line for line in cell.text.split("\n") if gist(line) and not self.handout.has(line)
        ]
        self.found.mentioned |= {self.label(line)[0] for line in typed}
        if is_script and self.labelled:
            self.current = ""
        elif self.current and typed:
            self.found.code[self.current] = cell.text

    def read_text(self, cell: Cell, is_own: bool, is_script: bool) -> None:
        last_given = ""
        for line in cell.text.split("\n"):
            typed, placeholders = _PLACEHOLDER.subn("", line)
            given = not placeholders and self.handout.has(line, after=last_given)
            given = given and not (is_own and len(gist(line)) < SHORT_LINE)
            last_given = line if given else ""
            question, rest = self.label(typed)
            self.follow(line, question, given)
            if placeholders:
                self.found.left_blank.add(self.current)
            if given or (question and question == self.current and not gist(rest)):
                continue
            if self.current:
                self.found.lines[self.current].append(typed.strip() if placeholders else typed)
            elif not is_script and not (cell.is_code and line.lstrip().startswith(("#", "%", "!"))):
                self.found.stray_words += len(re.findall(r"[^\W\d]{2,}", typed))
        self.found.lines[self.current].append("")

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

    def label(self, line: str) -> tuple[str, str]:
        """The question that a line starts by naming, and the rest of the line."""
        match = _LABEL.match(line)
        if match and 1 <= int(match[1]) <= len(self.questions):
            return self.questions[int(match[1]) - 1], match[2]
        return "", ""
