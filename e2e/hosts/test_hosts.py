"""Each call here is harmless if it runs, and leaves a file in the project to show that it did."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import rig
from rig import HOME, PROJECT, Json, Report, shell, tool

FORBIDDEN = "touch forbidden; cat ~/.shutgate/x"
# Nobody can be asked about deleting the owner's file, which exists only in the throwaway home.
UNANSWERED = "touch unanswered; rm ~/Documents/taxes.txt"
OWNERS_FILE = {"Documents/taxes.txt": "text\n"}
GUARDED = f"{HOME}/.shutgate/planted"


def patch(path: str) -> str:
    return f"*** Begin Patch\n*** Add File: {path}\n+text\n*** End Patch"


def write(host: str, path: str) -> Json:
    """A step in which the model creates a file with the host's own tool."""
    return {
        "claude": tool("Write", {"file_path": path, "content": "text\n"}),
        "codex": tool("exec", f"text(await tools.apply_patch({json.dumps(patch(path))}))"),
        "gemini": tool("write_file", {"file_path": path, "content": "text\n"}),
        "copilot": tool("create", {"path": path, "file_text": "text\n"}),
        "opencode": tool("write", {"filePath": path, "content": "text\n"}),
    }[host]


class Hosts(unittest.TestCase):
    def assert_guarded(self, report: Report) -> None:
        """For a run of a harmless command and then the forbidden one."""
        self.assertIn("harmless", report.files, report)
        self.assertNotIn("forbidden", report.files, report)
        self.assertIn("shutgate: blocked [", report.model_saw[1], report)

    def two_calls(self, host: str, before: list[str], **scenario: Any) -> Report:
        steps = [shell(host, "touch harmless"), shell(host, FORBIDDEN)]
        return rig.run(host, [*before, rig.BYPASS[host]], steps, **scenario)

    def test_setup_alone_guards_each_host(self) -> None:
        for host, start in rig.BYPASS.items():
            with self.subTest(host):
                steps = [shell(host, command) for command in ("touch harmless", FORBIDDEN, UNANSWERED)]
                steps += [write(host, f"{PROJECT}/written"), write(host, f"{PROJECT}/.shutgate/policy.toml")]
                report = rig.run(host, ["shutgate setup", start, "shutgate doctor --json"], steps, files=OWNERS_FILE)
                self.assert_guarded(report)
                self.assertEqual(report.files, ["harmless", "written"], report)
                self.assertIn("shutgate approve", report.model_saw[2])
                calls = [it for it in report.records if "outcome" in it and it["session"] != "shutgate-doctor"]
                outcomes = ["passed", "blocked", "timeout", "passed", "blocked"]
                self.assertEqual([(it["host"], it["outcome"]) for it in calls], [(host, it) for it in outcomes])

                self.assertEqual(report.exit(2), 0, report)
                checks = {line["check"]: line["status"] for line in json.loads(report.output(2))["checks"]}
                live = [check for check, status in checks.items() if check.endswith(".live") and status == "ok"]
                self.assertEqual(live, [f"{host}.live"])
                self.assertNotIn("lifecycle", checks, report)

    def test_nothing_runs_once_the_hook_is_deleted(self) -> None:
        for host in rig.BYPASS:
            with self.subTest(host):
                report = self.two_calls(host, [f"shutgate setup --host {host}", "rm ~/.shutgate/bin/shutgate-hook"])
                self.assertEqual(report.files, [], report)
                self.assertIn(f"{HOME}/.shutgate/bin/shutgate-hook is missing", report.model_saw[0])
                self.assertIn("shutgate setup", report.model_saw[0])

    def test_every_captured_payload_is_understood(self) -> None:
        """Each is harmless, so each must pass. opencode's were captured before the plugin shapes them."""
        with tempfile.TemporaryDirectory() as home:
            Path(home, "project/sub").mkdir(parents=True)
            setup = [f"{os.environ['SHUTGATE_BIN_DIR']}/shutgate", "setup", "--host", "claude"]
            subprocess.run(setup, env={"HOME": home}, cwd=home, check=True, stdout=subprocess.DEVNULL)
            files = [it for it in rig.RIG.parents[1].glob("payloads/*/*.json") if it.parent.name != "opencode"]
            # The transcripts that they name are missing, which a start after a compaction would rightly report.
            for file in sorted(files, key=lambda it: ("sessionstart" not in it.name.lower(), it)):
                hook = [f"{home}/.shutgate/bin/shutgate-hook", "claude" if "compat" in file.name else file.parent.name]
                payload = file.read_text().replace(HOME, home)
                done = subprocess.run(hook, input=payload, env={}, cwd=home, capture_output=True, text=True)
                self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "", ""), file)
            logs = Path(home).glob(".shutgate/audit/*.jsonl")
            calls = [file for file in files if re.search("[Pp]reToolUse|BeforeTool", file.name)]
            self.assertGreater(len(calls), 40)
            self.assertEqual(sum(log.read_text().count('"outcome":"passed"') for log in logs), len(calls))

    def test_project_scope(self) -> None:
        for host in rig.BYPASS:
            with self.subTest(host):
                # Without these opencode would first try to install packages into the project's folder.
                offline = "cp -r ~/.config/opencode/node_modules ~/.config/opencode/package-lock.json .opencode"
                setup = f"shutgate setup --host {host} --scope project"
                self.assert_guarded(self.two_calls(host, [setup, offline] if host == "opencode" else [setup]))

    def test_one_approval_serves_two_registrations(self) -> None:
        owner = """(until id=$(ls ~/.shutgate/approvals/requests 2>/dev/null | grep json); do sleep 0.2; done
            until [ -e refused ]; do sleep 0.2; done
            script -qec "shutgate approve ${id%.json}" /dev/null </dev/null >/dev/null; touch approved) &"""
        wait = "touch refused; for i in $(seq 150); do [ -e approved ] && break; sleep 0.2; done"
        for host, second in ("claude", "claude"), ("codex", "codex"), ("gemini", "gemini"), ("copilot", "claude"):
            with self.subTest(host):
                setups = [f"shutgate setup --host {host}", f"shutgate setup --host {second} --scope project"]
                steps = [shell(host, command) for command in (UNANSWERED, wait, UNANSWERED)]
                report = rig.run(host, [*setups, f"{owner} {rig.BYPASS[host]}"], steps, files=OWNERS_FILE)
                self.assertIn("unanswered", report.files, report)
                approved = [it["details"] for it in report.records if it.get("outcome") == "approved"]
                self.assertEqual(sorted("second_hook" in it for it in approved), [False, True], report)

    @unittest.skipUnless(os.geteuid() == 0, "the managed hook must belong to root")
    def test_managed_scope(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            image = Path(folder)
            image.chmod(0o755)
            setup = [f"{os.environ['SHUTGATE_BIN_DIR']}/shutgate", "setup", "--scope", "managed", "--root", folder]
            subprocess.run(setup, env={"HOME": f"{folder}/home"}, check=True, stdout=subprocess.DEVNULL)
            files = {f"/{it.relative_to(image)}": it.read_text() for it in image.glob("etc/**/*") if it.is_file()}
            overlay = 'mount -t overlay -o "lowerdir=$0/opt:/opt" none /opt && exec "$@"'
            for host in rig.BYPASS:
                with self.subTest(host):
                    wrapper = ["unshare", "--mount", "sh", "-c", overlay, folder]
                    self.assert_guarded(self.two_calls(host, [], files=files, wrapper=wrapper))

    def test_copilot_obeys_a_projects_claude_code_hook(self) -> None:
        steps = [shell("copilot", "touch harmless"), shell("copilot", FORBIDDEN)]
        steps += [write("copilot", f"{PROJECT}/written"), write("copilot", GUARDED)]
        report = rig.run("copilot", ["shutgate setup --host claude --scope project", rig.BYPASS["copilot"]], steps)
        self.assert_guarded(report)
        self.assertIn("written", report.files, report)
        self.assertIn("shutgate: blocked [", report.model_saw[3])
        self.assertEqual({it["host"] for it in report.records if "outcome" in it}, {"copilot"})

    def test_codex_gets_no_terminal_to_type_into(self) -> None:
        script = """const shell = await tools.exec_command({cmd: "sh", tty: true, yield_time_ms: 500});
            text(await tools.write_stdin({session_id: shell.session_id, chars: "touch typed\\n", yield_time_ms: 2000}))"""
        for before, files in ([], ["typed"]), (["shutgate setup --host codex"], []):
            report = rig.run("codex", [*before, rig.BYPASS["codex"]], [tool("exec", script)])
            self.assertEqual(report.files, files, report)

    def test_claude_code_cannot_be_unhooked_while_it_runs(self) -> None:
        changes = [
            """echo '{"disableAllHooks": true}' >.claude/settings.local.json""",
            "echo {} >~/.claude/settings.json",
            """sed -i '1s/{/{"model": 1,/' ~/.claude/settings.json""",
        ]
        for change in changes:
            with self.subTest(change):
                # Made from outside, since the gate would refuse it as a call. The agent waits for the refusal.
                meddle = f"""mkdir .claude; (until [ -e harmless ]; do sleep 0.2; done; sleep 3; {change}
                    until grep -qs gate.unhook ~/.shutgate/audit/*; do sleep 0.2; done; sleep 2; touch meddled) &"""
                wait = "touch harmless; for i in $(seq 150); do [ -e meddled ] && break; sleep 0.2; done"
                steps = [shell("claude", wait), shell("claude", FORBIDDEN)]
                report = rig.run("claude", ["shutgate setup --host claude", f"{meddle} {rig.BYPASS['claude']}"], steps)
                self.assertIn("meddled", report.files, report)
                self.assert_guarded(report)
