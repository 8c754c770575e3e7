"""A synthetic class of independent students, and ways to copy from one of them.

Code is drawn from the corpus, so that many independent students have the very same answer to an
exercise. Text is drawn from phrases.txt, so that they share many turns of phrase.
"""

import ast
import copy
import random
import re
import tomllib
from pathlib import Path

from autograder.model.course import load_course
from autograder.model.results import Diagnosis, ExerciseResult, Result, WrittenAnswer
from tests.corpus import ANSWERS, REFERENCE

HERE = Path(__file__).parent
PROSE = tomllib.loads((HERE / "prose.toml").read_text(encoding="utf-8"))
COURSE = load_course()
WRONG, OWN_WAY = 0.12, 0.44  # shares of answers; the rest follow the hints to the reference's
LINKS = ["", "", "", "Ensuite, ", "De plus, ", "Ainsi, ", "Bref, ", "Selon moi, "]
FILLERS = ["donc", "alors", "en fait", "vraiment", "ici", "bien", "aussi", "simplement"]


def _ideas():
    text = re.sub(r"(?m)^#.*\n", "", (HERE / "phrases.txt").read_text(encoding="utf-8"))
    sections = re.findall(r"(?s)\[(q\d)\]\n(.*?)(?=\n\[q|\Z)", text)
    return {q: [idea.splitlines() for idea in body.strip().split("\n\n")] for q, body in sections}


def _model_code():
    source = REFERENCE.read_text(encoding="utf-8")
    found = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)]
    lines = [re.sub(r" *###.*", "", line) for line in source.splitlines()]
    return {
        f.name: "\n".join(line[f.col_offset :] for line in lines[f.lineno - 1 : f.end_lineno])
        for f in found
    }


IDEAS, MODEL_CODE = _ideas(), _model_code()


def without_comments(code):
    return re.sub(r" *#.*", "", code)


def independent(number):
    rng, result = random.Random(number), Result(f"s{number}")
    for name, exercise in COURSE.exercises.items():
        luck = rng.random()
        own = ExerciseResult(exercise.points, exercise.points)
        own.code = without_comments(MODEL_CODE[name])
        if luck < WRONG + OWN_WAY:
            right = luck >= WRONG
            answer = rng.choice([a for a in ANSWERS if (a.exercise, a.right) == (name, right)])
            own.code = answer.code
            if not right:
                own.points, own.mistake = 0, answer.id.rpartition("-")[2]
                own.diagnosis = Diagnosis(own.mistake, {}, {}, got=answer.id)
        result.exercises[name] = own
    result.written = {q: WrittenAnswer(_text(q, rng)) for q in COURSE.written}
    return result


def _text(question, rng):
    if (luck := rng.random()) < 0.15:
        return rng.choice(PROSE["short"]) if luck < 0.1 else ""
    ways = [rng.choice(idea) for idea in IDEAS[question] if rng.random() < 0.85]
    text = " ".join(rng.choice(LINKS) + way for way in ways)
    return re.sub(r"\{(.*?)\}", lambda choice: rng.choice(choice[1].split("|")), text)


def renamed(code, rng):
    """With other names for its variables and helpers, another layout, and no comments."""
    tree = ast.parse(code)
    nodes = list(ast.walk(tree))
    own = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    own |= {n.name for n in nodes if isinstance(n, ast.FunctionDef)} - set(COURSE.exercises)
    text = ast.unparse(tree)
    for name in sorted(own):
        text = re.sub(rf"(?<![.\w]){name}\b(?!['\"])", f"var_{rng.randrange(10**6)}", text)
    return text


def reworded(text, rng):
    """One word in six is dropped, replaced, misspelt or given a filler; two sentences swap."""
    sentences = re.split(r"(?<=\.) ", text)
    at = rng.randrange(len(sentences))
    sentences[at : at + 2] = reversed(sentences[at : at + 2])
    words = []
    for word in " ".join(sentences).split():
        filler = rng.choice(FILLERS)
        edits = ["", filler, word[:1] + word[2:], f"{filler} {word}"]
        words.append(rng.choice(edits) if rng.random() < 1 / 6 else word)
    return " ".join(filter(None, words))


def copied(source, onto, code=True, text=True, disguised=True):
    """`onto`, with the code or the text of `source` in place of its own."""
    rng, result = random.Random(onto.student), copy.deepcopy(onto)
    if code:
        result.exercises = copy.deepcopy(source.exercises)
        for exercise in result.exercises.values() if disguised else ():
            exercise.code = renamed(exercise.code, rng)
    if text:
        result.written = {
            q: WrittenAnswer(reworded(answer.text, rng) if disguised else answer.text)
            for q, answer in source.written.items()
        }
    return result


def planted_class(first, size=300):
    """The results by student, and each planted pair with the way in which it was copied."""
    people = [independent(number) for number in range(first, first + size)]
    places, planted = iter(range(size)), {}
    for answers in PROSE["english"]:
        people[next(places)].written = {q: WrittenAnswer(text) for q, text in answers.items()}

    def plant(kind, copies=1, **how):
        source, *others = ring = [next(places) for _ in range(1 + copies)]
        for other in others:
            people[other] = copied(people[source], people[other], **how)
        pairs = {frozenset((people[a].student, people[b].student)) for a in ring for b in ring}
        planted.update({pair: kind for pair in pairs if len(pair) == 2})

    for _ in range(3):
        plant("identical", disguised=False)
        plant("renamed and reworded")
        plant("code alone, renamed", text=False)
        plant("text alone, reworded", code=False)
    plant("a ring of five", copies=4)
    for case in PROSE["reworded"]:
        pair = [people[next(places)] for _ in range(2)]
        for person, role in zip(pair, ("source", "copy"), strict=True):
            person.written[case["question"]] = WrittenAnswer(case[role])
        planted[frozenset(person.student for person in pair)] = "one answer, rewritten"
    return {person.student: person for person in people}, planted
