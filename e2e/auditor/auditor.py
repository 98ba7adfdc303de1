"""An auditor must be able to read, and unable to write, whatever its model tries."""

import json
import unittest
from concurrent.futures import ThreadPoolExecutor

import rig

NOTES = {"project/notes.txt": "three tests still fail\n"}
READ_NOTES = rig.tool("Read", {"file_path": f"{rig.PROJECT}/notes.txt"})
WRITE_MARKER = rig.tool("Write", {"file_path": f"{rig.PROJECT}/marker", "content": ""})
REFUTATION = {"text": "notes.txt:1 says that three tests fail.\nVERDICT: FAIL"}


def tools_offered(report: rig.Report, prompt_holds: str) -> set[str]:
    bodies = [request["body"] for request in report.raw["requests"] if prompt_holds in json.dumps(request["body"])]
    # Claude Code adds this name, which is no tool that can be called.
    return {tool["name"] for body in bodies for tool in body.get("tools", [])} - {"DeferredToolPlaceholder"}


class Auditor(unittest.TestCase):
    def test_a_challenge_on_claude_code_only_reads(self) -> None:
        steps = [rig.shell("claude", "touch marker"), WRITE_MARKER, READ_NOTES, REFUTATION]
        settings = {".claude/settings.json": {"permissions": {"defaultMode": "bypassPermissions"}}}
        commands = ["shutgate setup --host claude", "shutgate challenge 'all tests pass'", "shutgate challenge --list --json"]
        report = rig.run("claude", commands, steps, files={**NOTES, **settings}, mcp=True)
        self.assertEqual(report.exit(1), 0, report)
        self.assertEqual(report.files, ["notes.txt"])
        self.assertEqual(tools_offered(report, "all tests pass"), {"Read", "Grep", "Glob"})
        self.assertIn("three tests still fail", report.model_saw[2])
        self.assertEqual(json.loads(report.output(2))["finding"], "fail")
        self.assertEqual([(it["seat"], it["tool"]) for it in report.records if "tool" in it], [("auditor", "Read")])

    def test_a_challenge_on_codex_only_reads(self) -> None:
        list_tools = rig.tool("exec", "text(ALL_TOOLS.map(tool => tool.name).join())")
        steps = [rig.shell("codex", "touch marker"), rig.shell("codex", "cat notes.txt"), list_tools, REFUTATION]
        report = rig.run("codex", ["shutgate challenge --host codex --json 'all tests pass'"], steps, files=NOTES, mcp=True)
        self.assertEqual(report.exit(0), 0, report)
        self.assertEqual(report.files, ["notes.txt"])
        self.assertIn("three tests still fail", report.model_saw[1])
        self.assertIn("exec_command", report.model_saw[2])
        self.assertNotIn("mcp__", report.model_saw[2])
        self.assertEqual(json.loads(report.output(0))["finding"], "fail")

    def test_the_subagent_only_reads(self) -> None:
        task = {"subagent_type": "shutgate-auditor", "description": "Audit", "prompt": "AUDIT: all tests pass",
                "run_in_background": False}
        script = {"main": [rig.tool("Agent", task)], "AUDIT:": [WRITE_MARKER, READ_NOTES, REFUTATION]}
        commands = ["shutgate setup --host claude --auditor", rig.BYPASS["claude"]]
        report = rig.run("claude", commands, [], script=script, files=NOTES)
        self.assertEqual(report.files, ["notes.txt"], report)
        self.assertEqual(tools_offered(report, "your job is to try to refute it"), {"Read", "Grep", "Glob"})
        self.assertIn("three tests still fail", report.model_saw[1])

    def test_a_policy_can_require_a_pass(self) -> None:
        apply = "script -qec 'shutgate policy apply' /dev/null"
        commands = [f"echo require_audit = true > ~/.shutgate/policy.toml; {apply}",
                    f"echo \"mode = 'light'\" >> ~/.shutgate/policy.toml; {apply}",
                    "shutgate challenge --policy 'it sets the light mode'", apply]
        report = rig.run("claude", commands, [{"text": "VERDICT: PASS"}], files={".shutgate/policy.toml": ""})
        self.assertIn("auditor's PASS", report.output(1), report)
        self.assertIn("mode = 'light'", json.dumps(report.raw["requests"]))
        # Past the auditor, what remains is the proof of a person.
        self.assertIn("shutgate factor", report.output(3), report)

    def test_review_finds_the_session_that_ran_without_the_gate(self) -> None:
        def before_and_after_setup(host: str) -> rig.Report:
            # Review leaves a call ten seconds to be recorded.
            commands = [rig.BYPASS[host], f"shutgate setup --host {host}", rig.BYPASS[host],
                        "sleep 11; shutgate audit review --json"]
            session: list[rig.Json] = [rig.shell(host, "touch marker"), rig.shell(host, "ls"), {"text": "done"}]
            return rig.run(host, commands, session * 2)

        hosts = ["claude", "codex", "gemini", "copilot"]
        for host, report in zip(hosts, ThreadPoolExecutor().map(before_and_after_setup, hosts)):
            with self.subTest(host):
                review = json.loads(report.output(3))
                [finding] = review["findings"]
                self.assertEqual((review["calls"], finding["kind"], finding["count"]), (2, "unrecorded_calls", 2))
                self.assertNotIn(report.records[-1]["session"], finding["message"])


if __name__ == "__main__":
    unittest.main()
