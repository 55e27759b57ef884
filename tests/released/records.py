"""What the releases gave, as data. A file in data/ has a line for each question, with its answers."""

import json
from hashlib import sha256
from pathlib import Path

DATA = Path(__file__).parent / "data"
LONGEST_KEPT_WHOLE = 60


def read(name):
    return [json.loads(line) for line in (DATA / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]


def names(folder):
    found = sorted(path.stem for path in (DATA / folder).glob("*.jsonl"))
    assert found, f"No records in {DATA / folder}"
    return found


def brief(answer):
    """A short answer as it is, and a long one as a digest."""
    text = json.dumps(answer, sort_keys=True)
    return answer if len(text) <= LONGEST_KEPT_WHOLE else "#" + sha256(text.encode()).hexdigest()[:8]


def compare(records, aspect, answer):
    """Fail unless `answer(record)` is the `aspect` of each record that has one. Shows the shortest misses."""
    asked = [record for record in records if aspect in record]
    assert asked, f"No record has {aspect}"
    misses = []
    for record in asked:
        try:
            now = answer(record)
        except Exception as error:
            error.add_note(f"Asked: {json.dumps(record['ask'], ensure_ascii=False)}")
            raise
        if record[aspect] not in (now, brief(now)):
            ask = json.dumps(record["ask"], ensure_ascii=False)
            misses.append((len(ask), f"{ask}\n  released: {record[aspect]}\n  now: {now!s:.1500}"))
    shown = "\n".join(text for _, text in sorted(misses)[:4])
    if misses:
        raise AssertionError(f"{aspect}: {len(misses)} of {len(asked)} differ from the release.\n{shown}")
