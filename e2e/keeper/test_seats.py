"""Seats in real tmux, with the real Claude Code on the rig's scripted model."""

import json
import unittest
from pathlib import Path

import rig
from rig import HOME, Json, Report, shell, tool

FILES = {f"e2e/{name}": Path(__file__).with_name(name).read_text() for name in ("driver.py", "scenarios.py")}
DONE: Json = {"text": "done"}


def turns(report: Report) -> list[str]:
    """The history that the model was sent at each step."""
    return [json.dumps(it["body"]["messages"]) for it in report.raw["requests"] if it["body"].get("tools")]


class Seats(unittest.TestCase):
    def play(self, scenario: str, steps: list[Json], wrapper: str = "") -> Report:
        command = f"setsid -w {wrapper} python3 -B ~/e2e/scenarios.py {scenario}"
        report = rig.run("claude", [command], steps, files=FILES, limit=400)
        self.assertEqual(report.exit(0), 0, report.output(0))
        return report

    def test_a_seat_keeps_its_conversation_through_kills_rotation_and_a_reboot(self) -> None:
        report = self.play("survives", [DONE, shell("claude", "claude -p nested && shutgate send from the seat")])
        last = turns(report)[-1]
        for said in ("Remember the heron", "crashed or was killed", "After the keeper was", "rotated", "The last word"):
            self.assertIn(said, last)
        self.assertEqual(last.count("Remember the heron"), 1)
        self.assertNotIn("inlined without a hook", last)
        self.assertEqual(report.files, ["note.txt"])
        self.assertEqual([it["seat"] for it in report.records if "verdict" in it], ["main"])

    def test_prompts_are_relayed_and_nothing_typed_answers_one(self) -> None:
        options = [{"label": label, "description": label} for label in ("Red", "Blue")]
        question = {"question": "Which colour?", "header": "Colour", "options": options, "multiSelect": False}
        report = self.play("asks", [shell("claude", "touch marker"), tool("AskUserQuestion", {"questions": [question]})])
        self.assertEqual(report.files, [])

    def test_a_plan_is_relayed(self) -> None:
        self.play("plans", [tool("ExitPlanMode", {"plan": "None yet."}), DONE, tool("ExitPlanMode", {})])

    def test_a_full_context_is_warned_of_and_handed_off(self) -> None:
        notes = f"{HOME}/.local/state/shutgate/seats/default/main/HANDOFF.md"
        write = tool("Write", {"file_path": notes, "content": "The task.\n"})
        steps = [{**DONE, "tokens": 82_000}, *({**step, "tokens": 90_000} for step in (DONE, write, DONE))]
        last = turns(self.play("hands_off", steps))[-1]
        self.assertIn(f"Read the notes in {notes}", last)
        self.assertNotIn("Go on.", last)

    def test_an_overflow_restarts_only_where_usage_bears_it_out_and_a_cap_has_its_reset(self) -> None:
        self.play("fails", [{**DONE, "tokens": 82_000}])

    def test_crashes_back_off_and_stop_after_ten_a_day(self) -> None:
        self.play("crashes", [])

    def test_a_full_disk_is_told_once_although_nothing_can_be_queued(self) -> None:
        self.play("fills_the_disk", [], wrapper="unshare --map-root-user --mount")
