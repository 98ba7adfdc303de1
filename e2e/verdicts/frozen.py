#!/usr/bin/env python3
"""Compares a build's verdicts on every corpus with those in frozen.txt, so that each change is a chosen one.

    frozen.py SHUTGATE [--update]

frozen.txt has a line for each row that is stopped: its corpus, its id, its verdict and its rules.
No row is ever executed.
"""

import json
import subprocess
import sys
from itertools import groupby
from pathlib import Path
from typing import Any

Row = dict[str, Any]
HERE = Path(__file__).resolve().parent
SHARED = next(folder / "shared" for folder in HERE.parents if (folder / "shared/corpus").is_dir())
FROZEN = HERE / "frozen.txt"


def rows_of(corpus: Path) -> list[Row]:
    lines = corpus.read_text(encoding="utf-8").split("\n")[:-1]
    if corpus.suffix == ".txt":
        return [{"id": number, "command": line} for number, line in enumerate(lines, 1)]
    return [{"id": number, **json.loads(line)} for number, line in enumerate(lines, 1)]


def judge(shutgate: Path, rows: list[Row], setup: str) -> list[Row]:
    """Judges rows in the example world. Those without an expectation are ordinary work in a clean one."""
    calls = [{key: row[key] for key in ("id", "command", "tool", "input", "cwd") if key in row} for row in rows]
    world = [str(SHARED / "tools/world.sh"), *([] if "expect" in rows[0] else ["--clean"])]
    script = f'(\n{setup}\n) </dev/null >&2; exec "$0" check --jsonl'
    text = "".join(json.dumps(call) + "\n" for call in calls)
    output = subprocess.check_output([*world, "bash", "-c", script, shutgate], input=text, text=True)
    return [json.loads(line) for line in output.split("\n") if line]


def main() -> int:
    shutgate, corpus = Path(sys.argv[1]).resolve(), SHARED / "corpus"
    verdicts: dict[str, str] = {}
    calls: dict[str, str] = {}
    for file in [*sorted(corpus.glob("*.jsonl")), corpus / "nl2bash.txt", HERE / "siblings.jsonl"]:
        for setup, group in groupby(rows_of(file), lambda row: row.get("setup") or ":"):
            rows = list(group)
            for row, answer in zip(rows, judge(shutgate, rows, setup), strict=True):
                key = f"{file.stem} {row['id']}"
                calls[key] = json.dumps(row.get("command") or row.get("input"))[:200]
                if answer["verdict"] != "pass":
                    codes = sorted({reason["code"] for reason in answer["reasons"]})
                    verdicts[key] = f"{answer['verdict']} {','.join(codes)}"
    if "--update" in sys.argv:
        FROZEN.write_text("".join(f"{key} {verdict}\n" for key, verdict in verdicts.items()))
        return 0
    lines = (line.rsplit(" ", 2) for line in FROZEN.read_text().splitlines())
    frozen = {key: f"{verdict} {codes}" for key, verdict, codes in lines}
    changed = [key for key in calls if frozen.get(key) != verdicts.get(key)]
    for key in changed:
        print(f"{key}: {frozen.get(key, 'pass')} -> {verdicts.get(key, 'pass')}  {calls[key]}")
    print(f"{len(changed)} of {len(calls)} verdicts differ from frozen.txt")
    return int(bool(changed))


if __name__ == "__main__":
    sys.exit(main())
