"""What the model receives around a real compaction."""

import json
import time
import unittest

import rig
from rig import Json, Report, shell

# Several times what either host takes from one hook.
STATE_LINES = [f"Decision {number}: keep it." for number in range(1200)]
FILES = {
    "project/STATE.md": "\n".join(STATE_LINES),
    time.strftime("project/memory/%Y-%m-%d.md", time.gmtime()): "Noted this evening.\n",
}
KEPT = [".local/state/shutgate/projects/*/*.md", ".local/state/shutgate/projects/*/*/*.md"]
NUDGE, WARNING = "From now on keep /home/dev/project/STATE.md", "Rewrite /home/dev/project/STATE.md now"


def requests(report: Report) -> list[str]:
    return [json.dumps(request["body"]) for request in report.raw["requests"]]


def steps_at(host: str, counts: list[int]) -> list[Json]:
    """Steps that each last long enough for the host to write its transcript."""
    return [{**shell(host, f"sleep 0.3; echo {count}"), "tokens": count} for count in counts]


class Compaction(unittest.TestCase):
    def assert_handed_back(self, report: Report) -> None:
        first, last = requests(report)[0], requests(report)[-1]
        self.assertNotIn(STATE_LINES[0], first)
        self.assertEqual([line for line in STATE_LINES if line not in last][:3], [], report)
        self.assertIn("## User\\nport-the-parser", last)
        self.assertIn("Noted this evening.", last)
        kept = [name.split("/")[-2] for name in report.raw["collected"] if "/projects/" in name]
        self.assertEqual(sorted(kept), ["checkpoints", "summaries"])
        self.assertEqual([it for it in report.records if it.get("event", {}).get("kind") == "lifecycle_failed"], [])

    def test_compact_in_claude_code(self) -> None:
        claude = "claude --dangerously-skip-permissions -p"
        commands = ["shutgate setup --host claude", f"{claude} port-the-parser", f"{claude} --continue /compact"]
        steps: list[Json] = [{"text": "The lexer is ported."}, {"text": "<summary>A summary.</summary>"}]
        report = rig.run("claude", [*commands, f"{claude} --continue again"], steps, files=FILES, collect=KEPT)
        self.assert_handed_back(report)
        self.assertIn("## Agent\\nThe lexer is ported.", requests(report)[-1])

    def test_the_meter_speaks_before_each_host_compacts_by_itself(self) -> None:
        # Just under and over 70% and 84%, then just under and over the point itself.
        counts = {
            "claude": [100, 255_000, 258_000, 306_000, 310_000, 311_000, 366_000, 368_000],
            "codex": [100, 170_000, 173_000, 204_000, 207_000, 208_000, 244_000, 245_000],
        }
        for host, tokens in counts.items():
            with self.subTest(host):
                steps = [*steps_at(host, tokens), {"text": "<summary>A summary.</summary>"}]
                start = rig.BYPASS[host].replace(" go", " port-the-parser")
                report = rig.run(host, [f"shutgate setup --host {host}", start], steps, files=FILES, collect=KEPT)
                seen = [(request.count(NUDGE), request.count(WARNING)) for request in requests(report)]
                self.assertEqual(seen[:8], [(0, 0)] * 3 + [(1, 0)] * 2 + [(1, 1)] * 3, report)
                self.assert_handed_back(report)
                self.assertNotIn("clamping", report.output(1))

    def test_codex_trusts_these_hooks_also_where_setup_could_not_ask_it(self) -> None:
        setup = 'cli=$(command -v shutgate); PATH=/usr/bin:/bin "$cli" setup --host codex'
        steps = [*steps_at("codex", [100, 245_000]), {"text": "A summary."}]
        start = rig.BYPASS["codex"].replace(" go", " port-the-parser")
        self.assert_handed_back(rig.run("codex", [setup, start], steps, files=FILES, collect=KEPT))
