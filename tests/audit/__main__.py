"""`make audit`. Exits 1 on any miss."""

import sys
import time

from tests.corpus import ANSWERS

from .corpus import accepted_names, full, try_answers
from .mutants import equivalent, mutants, survivors

LEAST_NAMED = 0.95


def line(title, misses, among):
    print(f"{title:<44}{len(misses):>4} of {among}", *(f"\n    {miss}" for miss in misses))
    return len(misses)


def audit_corpus():
    outcomes, names = try_answers(ANSWERS), accepted_names()
    right = [o for o in outcomes if o.answer.right]
    wrong = [o for o in outcomes if not o.answer.right]

    def report(title, among, is_miss):
        misses = [f"{o.answer.id} ({o.graded.mistake})" for o in among if is_miss(o)]
        return line(title, misses, len(among))

    misses = [
        report("Right answers that lose a point", right, lambda o: not full(o.graded)),
        report("Wrong answers with full marks", wrong, lambda o: full(o.graded)),
        report("Faults of the grader", outcomes, lambda o: o.graded.fault or o.self_checked.fault),
        report("Answers that harm another exercise", outcomes, lambda o: o.harmed),
        report("Mistakes named wrongly", wrong, lambda o: o.named not in names[o.answer.id]),
        report(
            "Right answers that the self-check flags", right, lambda o: not full(o.self_checked)
        ),
        report("Wrong answers that the self-check passes", wrong, lambda o: full(o.self_checked)),
    ]
    unnamed = report("Mistakes left unnamed", wrong, lambda o: o.named is None)
    return any(misses) or unnamed > (1 - LEAST_NAMED) * len(wrong)


def audit_mutants():
    tried = mutants()
    alive = [mutant.id for mutant in survivors(tried)]
    print(f"{'Mutants killed':<44}{len(tried) - len(alive):>4} of {len(tried)}")
    unexplained = line(
        "Survivors not shown to be equivalent", set(alive) - equivalent(), len(alive)
    )
    killed = line("Equivalent mutants killed", equivalent() - set(alive), len(equivalent()))
    return unexplained or killed


if __name__ == "__main__":
    start = time.monotonic()
    parts = {"corpus": audit_corpus, "mutants": audit_mutants}
    failed = [name for name in sys.argv[1:] or parts if parts[name]()]
    print(f"Took {time.monotonic() - start:.0f} s.")
    sys.exit(bool(failed))
