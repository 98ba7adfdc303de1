"""Fills `corpus/` from the project's own cases. Nothing runs them."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TESTS = ROOT / "crates/shutgate/tests"
INTERPRETERS = {"python": "python3 -", "javascript": "node -", "sql": "psql -h db"}


def cases(file: Path) -> Iterator[str]:
    for line in file.read_text().splitlines():
        if line and not line.startswith("#"):
            yield line.partition(" ")[2].replace("⏎", "\n").replace("@HOME", "/home/dev")


def commands() -> Iterator[str]:
    for file in [*TESTS.glob("verdicts/cases/*.txt"), *TESTS.glob("inline_code/*.cases")]:
        interpreter = INTERPRETERS.get(file.stem)
        yield from (f"{interpreter} <<'E'\n{case}\nE" if interpreter else case for case in cases(file))
    for line in (ROOT / "crates/shell/tests/parser/shapes.jsonl").read_text().splitlines():
        yield json.loads(line)["command"]


def payloads() -> Iterator[str]:
    for case in cases(TESTS / "verdicts/cases/tools.txt"):
        tool, _, arguments = case.removeprefix("@").partition(" ")
        call = {"tool_name": tool, "tool_input": json.loads(arguments)}
        yield json.dumps({"session_id": "s", "cwd": "/home/dev/project", "hook_event_name": "PreToolUse", **call})
    # What the real hosts sent, where it is at hand.
    yield from (file.read_text() for file in ROOT.glob("../shared/hosts/payloads/*/*.json"))


def messages() -> Iterator[str]:
    call = {"method": "tools/call", "params": {"name": "read_file", "arguments": {"path": "a", "lines": [1, 2.5]}}}
    cancel = {"method": "notifications/cancelled", "params": {"requestId": 1}}
    bodies: list[Mapping[str, object]] = [call, cancel, {"method": "ping"}, {"result": {}}, {"error": {"code": -1}}]
    for body in bodies:
        message = {"jsonrpc": "2.0", "id": 1, **body}
        yield from (json.dumps(it) + "\n" for it in [message, [message, {"id": "a", "method": "ping"}]])


def secrets() -> Iterator[str]:
    source = (ROOT / "crates/redact/src/tests.rs").read_text()
    for literal in re.findall(r'^ +(".*"),$', source, re.MULTILINE):
        yield re.sub("[«»]", "", literal[1:-1]).replace("\\n", "\n").replace('\\"', '"')


def records() -> Iterator[str]:
    for command in secrets():
        record = {"v": 1, "seq": 1, "time": "2027-01-01T00:00:00Z", "call": [{"shell": command}], "prev": "0" * 64}
        body = json.dumps({**record, "verdict": "pass", "outcome": "passed"})[:-1]
        digest = hashlib.sha256(body.encode()).hexdigest()
        line = f'{body},"hash":"{digest}"}}\n'
        yield f"1 1 {len(line)} {digest}\n{line}"


def seed(target: str, inputs: Iterable[str]) -> None:
    folder = ROOT / "fuzz/corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(inputs):
        (folder / f"seed-{number}").write_text(text)


if __name__ == "__main__":
    seed("verdict", commands())
    seed("payload", payloads())
    seed("mcp", messages())
    seed("record", records())
    seed("redaction", [*secrets(), *payloads(), *commands()])
