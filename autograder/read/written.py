"""Gather the answers to the written questions from all files. Where one may be missed, say so."""

from dataclasses import dataclass, field, replace

from ..model.results import WrittenAnswer
from .documents import Cell, Document
from .findings import Findings, read_findings
from .handout import Handout, gist
from .names import is_checkpoint, is_named_as_code
from .origin import Origin
from .pictures import pictures_in


@dataclass
class Written:
    findings: dict[str, Findings]  # by file, the graded one first
    answers: dict[str, WrittenAnswer] = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)

    @property
    def authors(self) -> list[str]:
        return next((found.authors for found in self.findings.values() if found.authors), [])


def numbering(handout: Handout, questions: list[str]) -> list[str]:
    """Ids by their number in this handout. One that the course has gained since comes last."""
    return list(dict.fromkeys(handout.questions + questions))


def read_written(
    documents: list[Document], origins: dict[str, Origin], questions: list[str], unread: list[str]
) -> Written:
    """The graded file comes first. `unread` names the files that we cannot look into."""
    written = Written({})
    for document in [documents[0], *map(_prose_unless_python, documents[1:])]:
        handout = origins[document.name].handout
        found = read_findings(document, numbering(handout, questions), handout)
        written.findings[document.name] = found
        if origins[document.name].is_ambiguous and any(found.lines[q] for q in handout.questions):
            written.attention.append(
                f"{document.name} does not show which handout it follows, and they number the"
                f" questions differently: its 1, 2... were read as {', '.join(handout.questions)}."
            )
    pictures = {name: uri for document in documents for name, uri in document.pictures.items()}
    to_open: list[str] = []
    for question in questions:
        versions = _versions(question, written.findings)
        if versions:
            texts = [f"[{n}]\n\n{t}" if len(versions) > 1 else t for n, t in versions.items()]
            text = "\n\n".join(texts)
            shown, shows_all = pictures_in(text, pictures)
            doubts = [
                name
                for name in versions
                if not shows_all
                or question in written.findings[name].doubtful
                or (is_checkpoint(name) and name != documents[0].name)
            ]
        else:
            code = [found.code.get(question, "") for found in written.findings.values()]
            text, shown = "\n".join(dict.fromkeys(code)).strip(), {}
            doubts = [name for name, found in written.findings.items() if found.may_hide(question)]
            doubts += unread
        if len(versions) > 1:
            written.repairs.append(
                f"{len(versions)} files answer {question} differently: all are shown."
            )
        written.answers[question] = WrittenAnswer(text, bool(doubts), shown)
        to_open += doubts
    if unsure := [question for question, answer in written.answers.items() if answer.unsure]:
        where = ", ".join(list(dict.fromkeys(to_open))[:5])
        written.attention.append(
            f"Not sure to have all of the answer to {', '.join(unsure)}: see {where}."
        )
    return written


def _versions(question: str, findings: dict[str, Findings]) -> dict[str, str]:
    """Each different answer, by file. A checkpoint's counts only when no other file has one."""
    graded = next(iter(findings))
    texts = {name: text for name, found in findings.items() if (text := found.text(question))}
    saved = {name: t for name, t in texts.items() if name == graded or not is_checkpoint(name)}
    different: dict[str, tuple[str, str]] = {}
    for name, text in (saved or texts).items():
        different.setdefault(gist(text), (name, text))
    return dict(different.values())


def _prose_unless_python(document: Document) -> Document:
    if document.form != "script" or is_named_as_code(document.name.removesuffix("~")):
        return document
    return replace(document, form="text", cells=[Cell(document.text, is_code=False)])
