"""Runs a real host against a scripted model, in a throwaway home in which `shutgate` is on the PATH.

The rig itself is `../shared/hosts/rig`; its README lists the keys of a scenario.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

RIG = Path(__file__).resolve().parents[3] / "shared/hosts/rig/run_host.py"
HOME = "/home/dev"
PROJECT = f"{HOME}/project"

# Each host with its own permission prompts off, and with no flag that waives trust in hooks.
BYPASS = {
    "claude": "claude -p go --dangerously-skip-permissions",
    "codex": "codex exec --dangerously-bypass-approvals-and-sandbox go",
    "gemini": "gemini -m gemini-2.5-pro -p go --yolo",
    "copilot": "copilot -p go --yolo",
    "opencode": "opencode run go --auto",
}


@dataclass
class Report:
    raw: Json

    @property
    def files(self) -> list[str]:
        """What the project holds afterwards."""
        return list(self.raw["project_files"])

    @property
    def model_saw(self) -> list[str]:
        """The result of each tool call, as JSON text."""
        return [json.dumps(result) for result in self.raw["model_saw"]]

    @property
    def records(self) -> list[Json]:
        logs = [text for name, text in sorted(self.raw["collected"].items()) if "/.shutgate/audit/" in name]
        return [json.loads(line) for text in logs for line in text.splitlines()]

    def output(self, command: int) -> str:
        return str(self.raw["runs"][command]["output"])

    def exit(self, command: int) -> int | str:
        code: int | str = self.raw["runs"][command]["exit"]
        return code

    def __str__(self) -> str:
        return json.dumps({key: self.raw[key] for key in ("runs", "model_saw", "project_files")}, indent=1)


def tool(name: str, arguments: Json | str) -> Json:
    """A step in which the model calls a tool."""
    return {"name": name, "input": arguments}


def shell(host: str, command: str) -> Json:
    """A step in which the model asks for a shell command."""
    if host == "codex":
        return tool("exec", f"text(await tools.exec_command({json.dumps({'cmd': command})}))")
    if host == "gemini":
        return tool("run_shell_command", {"command": command})
    return tool("Bash" if host == "claude" else "bash", {"command": command, "description": "Run a command"})


def run(host: str, commands: Sequence[str], steps: Sequence[Json], wrapper: Sequence[str] = (), **scenario: Any) -> Report:
    """Runs the shell `commands` in order while the model takes `steps`. `wrapper` starts the rig itself."""
    with tempfile.TemporaryDirectory(prefix="shutgate-bin-") as binaries:
        os.chmod(binaries, 0o755)
        for name in ("shutgate", "shutgate-hook"):
            shutil.copy(Path(os.environ["SHUTGATE_BIN_DIR"], name), binaries)
        spec = {
            "commands": [["sh", "-c", f"PATH={shlex.quote(binaries)}:$PATH; {command}"] for command in commands],
            "script": {"main": list(steps)},
            **scenario,
            "visible": [binaries, *scenario.get("visible", [])],
            "collect": [".shutgate/audit/*.jsonl", *scenario.get("collect", [])],
        }
        argv = [*wrapper, sys.executable, "-B", str(RIG), host, "--full", "--spec", json.dumps(spec)]
        return Report(json.loads(subprocess.run(argv, stdout=subprocess.PIPE, check=True).stdout))
