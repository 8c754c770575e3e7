"""What one answer earns, given the decisions that stand.

page/rules.js applies the same rules, as a marker's file has no server. A test compares the two.
"""

from dataclasses import dataclass, field

from .answers import Answer
from .decisions import Decision, Standing, distinct
from .rubric import Rubric

ROUNDING = 0.01  # by how much an automatic mark's share may move when only its maximum changes
# The commonest reasons why an answer has no points yet.
UNREAD, NO_MARK = "not read yet", "no automatic mark"
LOOK = "look for the answer in the submitted files"
DISAGREE = "two decisions differ"


@dataclass
class Outcome:
    answer: Answer
    points: float | None = None  # extra credit included
    waits: str = ""  # why `points` is None
    mark: Decision | None = None  # given by hand
    extra: float = 0
    comment: str = ""
    flagged: bool = False
    accepted: bool = False  # a person has let the automatic mark stand
    to_review: bool = False  # an override of code, or of an automatic mark, that has since changed
    set_aside: list[Decision] = field(default_factory=list)  # made on another version

    @property
    def is_offered(self) -> bool:
        return bool(self.answer.offered) and not (self.accepted or self.mark or self.waits)


def outcome_of(answer: Answer, standing: Standing, rubric: Rubric | None) -> Outcome:
    outcome, key = Outcome(answer), (answer.student, answer.item)
    live: dict[str, list[Decision]] = {"mark": [], "extra": [], "comment": []}
    for name, decisions in live.items():
        follows = not answer.is_written and name != "comment"  # an override outlasts its code
        for decision in standing.on(*key, name):
            counts = follows or decision.version == answer.version
            (decisions if counts else outcome.set_aside).append(decision)
    if answer.is_free:
        live["mark"] = []
    elif answer.is_written and answer.twin and not live["mark"]:
        alike = standing.marks_of_text(answer.item, answer.version)
        live["mark"] = alike if len(distinct(alike)) == 1 else []

    outcome.flagged = bool(standing.on(*key, "flag"))
    if answer.held or answer.offered:
        outcome.accepted = bool(standing.on(*key, "seen", answer.notice))
    if any(len(distinct(decisions)) > 1 for decisions in live.values()):
        outcome.waits = DISAGREE
        return outcome
    outcome.mark = next(iter(live["mark"]), None)
    outcome.extra = next((decision.value for decision in live["extra"]), 0)
    outcome.comment = next((decision.value for decision in live["comment"]), "")
    outcome.to_review = any(_is_stale(d, answer) for d in live["mark"] + live["extra"])
    share, outcome.waits = _share(outcome, rubric)
    if share is not None:
        outcome.points = round(share * answer.out_of + outcome.extra, 6)
    return outcome


def _share(outcome: Outcome, rubric: Rubric | None) -> tuple[float | None, str]:
    """The share of the points, or why there is none."""
    answer = outcome.answer
    if outcome.mark:
        share = outcome.mark.value["share"]
        if share is None and rubric:
            share = rubric.share(outcome.mark.value["ticks"])
        return share, "ticks a rubric item that is disputed or gone" if share is None else ""
    if any(decision.field != "comment" for decision in outcome.set_aside):
        return None, "changed since it was marked"  # even if it is now empty
    if answer.held and not (outcome.accepted and answer.auto is not None):
        return None, f"held: {answer.held}"
    if answer.auto is not None:
        return answer.auto, ""
    if answer.unsure:
        return None, LOOK
    return None, UNREAD if answer.is_written else NO_MARK


def _is_stale(decision: Decision, answer: Answer) -> bool:
    if answer.is_written or answer.is_free:
        return False
    return decision.version != answer.version or has_moved(decision.auto, answer.auto)


def has_moved(before: float | None, now: float | None) -> bool:
    return now is not None and (before is None or abs(before - now) > ROUNDING)
