"""Planted copies and independent pairs, over synthetic classes on which nothing was tuned."""

import time
from collections import Counter

from autograder.publish.similar.search import find_copies
from tests.term.synthetic_class import COURSE, planted_class

CLASSES = range(400_000, 420_000, 1000)
# These may keep too little that is rare to be told from chance.
PARTIAL = ("code alone, renamed", "text alone, reworded")


def audit():
    """True if an independent pair is listed, or a copy that is not partial is missed."""
    planted, found, independent, slowest = Counter(), Counter(), 0, 0.0
    for first in CLASSES:
        results, pairs = planted_class(first)
        start = time.perf_counter()
        copies = find_copies(results.values(), COURSE)
        slowest = max(slowest, time.perf_counter() - start)
        listed = {frozenset((copy.student.id, copy.other.id)) for copy in copies}
        planted.update(pairs.values())
        found.update(kind for pair, kind in pairs.items() if pair in listed)
        independent += len(listed - pairs.keys())
    print(f"Copies, in {len(CLASSES)} classes of 300 (slowest: {slowest:.1f} s):")
    for kind, count in planted.items():
        print(f"  {kind}: {found[kind]} of {count} listed")
    print(f"  independent pairs listed: {independent}")
    return bool(independent or (planted - found).keys() - PARTIAL)


if __name__ == "__main__":
    raise SystemExit(audit())
