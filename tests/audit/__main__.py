"""`make audit [FLAGS="corpus seeds ..."]` runs each module's `audit`, and exits 1 on any miss."""

import sys
import time
from importlib import import_module
from pathlib import Path

PARTS = sorted(
    path.stem
    for path in Path(__file__).parent.glob("[!_]*.py")
    if "\ndef audit(" in path.read_text(encoding="utf-8")
)

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"The audit has no part {min(unknown)}. It has: {', '.join(PARTS)}.")
    failed = []
    for name in sys.argv[1:] or PARTS:
        print(f"\n{name}", flush=True)
        start = time.monotonic()
        failed += [name] if import_module(f"{__package__}.{name}").audit() else []
        print(f"Took {time.monotonic() - start:.0f} s.", flush=True)
    sys.exit(f"Missed: {', '.join(failed)}." if failed else 0)
