"""Runs each script of `scenarios/` inside the rig: a throwaway home, with loopback only."""

import base64
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import rig

SCRIPTS = Path(__file__).parent / "scenarios"
SCREENSHOTS = Path(os.environ["ROOT"], "target/e2e")
# It discards an edit in the rig's own project, and the marker shows that it ran.
RESET = "git reset --hard && touch marker"


def play(script: str, steps: Sequence[rig.Json] = (), host: str = "claude") -> rig.Report:
    files = {f"scenarios/{file.name}": file.read_text() for file in SCRIPTS.iterdir()}
    # With a `tty` group, an SSH server that is not root cannot hand out a terminal.
    files["/etc/group"] = ""
    env = {"AGENT": rig.BYPASS[host], "SSHD": os.environ["SSHD"]}
    report = rig.run(host, [f"bash ~/scenarios/{script}"], steps, files=files, env=env, collect=["*.png64"], limit=300)
    SCREENSHOTS.mkdir(parents=True, exist_ok=True)
    for name, text in report.raw["collected"].items():
        if name.endswith(".png64"):
            (SCREENSHOTS / Path(name).with_suffix(".png").name).write_bytes(base64.b64decode(text))
    assert report.exit(0) == 0, report.output(0)
    return report


def outcomes(report: rig.Report) -> list[str]:
    return [record["outcome"] for record in report.records if "outcome" in record]


def held() -> None:
    report = play("held.sh", [rig.shell("claude", RESET)] * 2)
    assert "The owner said no" in report.model_saw[0] and "marker" in report.files, report
    assert outcomes(report)[-2:] == ["denied", "approved"], outcomes(report)


def dialogs() -> None:
    got = outcomes(play("dialogs.sh"))
    assert got == ["timeout", "denied", "approved", "approved", "approved", "denied", "approved"], got


def agents() -> None:
    """With no gate in the way, the command itself knows each host's tool call, even on a terminal."""
    for host in rig.BYPASS:
        report = play("agent.sh", [rig.shell(host, "script -qec '~/shutgate approve' /dev/null")], host)
        assert "only a person can approve a call, and this runs inside" in report.model_saw[0], report


def ssh() -> None:
    assert outcomes(play("ssh.sh")) == ["timeout", "approved"]


def variables() -> None:
    got = outcomes(play("variables.sh", [rig.shell("claude", RESET), {"text": "done"}] * 2))
    assert got == ["timeout", "panic_bypass"], got


def full_disk() -> None:
    play("full_disk.sh")


SCENARIOS: list[Callable[[], None]] = [held, dialogs, agents, ssh, variables, full_disk]

if __name__ == "__main__":
    by_name = {scenario.__name__: scenario for scenario in SCENARIOS}
    for chosen in sys.argv[1:] or by_name:
        by_name[chosen]()
        print(f"ok  {chosen}", flush=True)
