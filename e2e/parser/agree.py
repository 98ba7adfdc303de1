"""Measures how often the parser and `bash -n` agree on what is valid."""

import json
import subprocess
import sys
from pathlib import Path

PARSER = ["cargo", "run", "--quiet", "--package", "shutgate-shell", "--example", "accepts"]


def bash_accepts(command: str) -> bool:
    check = ["bash", "--norc", "-O", "extglob", "-n"]
    result = subprocess.run(check, input=command.encode(), capture_output=True, env={"PATH": "/usr/bin:/bin"})
    # Bash reports an error inside `[[ ]]` and still exits 0.
    return result.returncode == 0 and b"conditional" not in result.stderr


def compare(name: str, commands: list[str]) -> tuple[int, int]:
    """Counts the valid commands that the parser refuses, and the invalid ones that it accepts."""
    parsed = subprocess.run(PARSER, input="\0".join(commands).encode(), stdout=subprocess.PIPE, check=True)
    refused = accepted = 0
    for command, answer in zip(commands, parsed.stdout.decode().split("\n")[:-1], strict=True):
        if bash_accepts(command) != (answer == "ok"):
            print(f"  {answer}: {command[:300]!r}")
            refused += answer != "ok"
            accepted += answer == "ok"
    print(f"{name}: {len(commands)} commands, {refused} wrongly refused, {accepted} wrongly accepted")
    return refused, accepted


def main() -> int:
    corpus = Path(sys.argv[1])
    with (corpus / "agent-traffic.jsonl").open(encoding="utf-8") as rows:
        traffic = [row["command"] for row in map(json.loads, rows) if "command" in row]
    one_liners = sorted(set((corpus / "nl2bash.txt").read_text(encoding="utf-8").splitlines()))
    refused, _ = compare("agent traffic", traffic)
    disagreements = sum(compare("NL2Bash", one_liners))
    return 0 if refused == 0 and disagreements <= 0.005 * len(one_liners) else 1


if __name__ == "__main__":
    sys.exit(main())
