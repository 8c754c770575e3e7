"""The graduate part's corpus. Each wrong answer opens with the mistake that it should be told."""

import os
import re
import subprocess
import sys

from autograder.judge.cached_key import PUBLIC_SEED
from autograder.model.course import COURSE_VARIABLE, ROOT, load_course
from tests.corpus import ANSWERS

from .corpus import full, try_answer
from .trial import in_parallel


def audit():
    """In another process, since a process has one course."""
    environment = {**os.environ, COURSE_VARIABLE: "graduate"}
    return bool(subprocess.call([sys.executable, "-m", __name__], cwd=ROOT, env=environment))


def misses(outcome):
    answer, graded = outcome.answer, outcome.graded
    meant = re.match(r"# mistake: (\w+)", answer.code)
    checks = {
        "graded wrongly": full(graded) != answer.right,
        "self-checked wrongly": full(outcome.self_checked) != answer.right,
        f"named {graded.mistake}": meant and graded.mistake != meant[1],
        f"priced as {[d.kind for d in graded.deductions]}": answer.kinds
        != tuple(deduction.kind for deduction in graded.deductions),
        f"harms {outcome.harmed}": outcome.harmed,
    }
    return [f"{answer.id}: {miss}" for miss, is_so in checks.items() if is_so]


if __name__ == "__main__":
    chosen = [a for a in ANSWERS if a.half == "graduate" and "".join(sys.argv[1:]) in a.id]
    outcomes = in_parallel(try_answer, chosen, [load_course().seed, PUBLIC_SEED])
    found = [miss for outcome in outcomes for miss in misses(outcome)]
    print(
        f"{'Misses on the graduate part':<44}{len(found):>4} of {len(chosen)}", *found, sep="\n    "
    )
    sys.exit(bool(found))
