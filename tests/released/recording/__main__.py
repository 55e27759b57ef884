"""Write tests/released/data from a checkout of the release, never from later code:

    git worktree add ../released f87a0a0
    PYTHONPATH=../released:. python -P -m tests.released.recording [PART ...]

adapter.py follows the library's internals, so run this at the commit that last changed the data.
"""

import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import explorer
from tests.released.records import DATA

RELEASE = "f87a0a0"
PARTS = ("games", "fights", "files", "links", "calls")

checkout = Path(explorer.__file__).parents[1]
described = subprocess.check_output(["git", "-C", checkout, "describe", "--always", "--dirty"], text=True)
if described.strip() != RELEASE:
    sys.exit(f"{checkout} is at {described.strip()}, not at the release {RELEASE}.")

for part in sys.argv[1:] or PARTS:
    for name, records in import_module(f"tests.released.recording.{part}").recorded():
        path = DATA / f"{name}.jsonl"
        path.parent.mkdir(exist_ok=True)
        lines = [json.dumps(each, ensure_ascii=False, separators=(",", ":")) + "\n" for each in records]
        path.write_text("".join(lines), encoding="utf-8")
        print(f"{name}: {len(lines)} records, {path.stat().st_size:,} bytes")
