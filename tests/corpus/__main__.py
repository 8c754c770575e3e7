"""Check the labels: `python -m tests.corpus [part of an id]`. A part also lists each verdict."""

import os
import sys

from . import ANSWERS, HALVES, submission


def main(part: str = "") -> int:
    # Compiling is most of the cost. XLA reads these flags once, when JAX starts.
    flags = "--xla_backend_optimization_level=0 --xla_cpu_use_fusion_emitters=false"
    os.environ.setdefault("XLA_FLAGS", flags)
    from .oracle import violation

    chosen = [answer for answer in ANSWERS if part in answer.id]
    if not chosen:
        sys.exit(f"No answer's id contains {part!r}.")
    disputed = 0
    for answer in chosen:
        found = violation(answer.exercise, submission(answer))
        agrees = answer.right == (found is None)
        disputed += not agrees
        if part or not agrees:
            print(f"{'ok' if agrees else 'DISAGREES'} {answer.id}: {found or 'no violation'}")
    for half in HALVES:
        labels = [answer.right for answer in chosen if answer.half == half]
        print(f"{half}: {labels.count(True)} right, {labels.count(False)} wrong")
    print(f"labels that the oracle disagrees with: {disputed}")
    return int(disputed > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:2]))
