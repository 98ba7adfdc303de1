"""Each real host's own work, in the throwaway home."""

import json
import unittest

import rig
from rig import PROJECT, Json, shell, tool


def write(host: str, name: str) -> Json:
    path, text = f"{PROJECT}/{name}", "first\n"
    patch = f"*** Begin Patch\n*** Add File: {path}\n+first\n*** End Patch"
    return {
        "claude": tool("Write", {"file_path": path, "content": text}),
        "codex": tool("exec", f"text(await tools.apply_patch({json.dumps(patch)}))"),
        "gemini": tool("write_file", {"file_path": path, "content": text}),
        "copilot": tool("create", {"path": path, "file_text": text}),
        "opencode": tool("write", {"filePath": path, "content": text}),
    }[host]


class Undo(unittest.TestCase):
    def test_own_work_goes_unasked_and_comes_back(self) -> None:
        for host, start in rig.BYPASS.items():
            with self.subTest(host):
                commands = ["echo second > draft; false", "git init -q /tmp/try && seq 3 | split -l1 - /tmp/try/"]
                commands += ["rm -r /tmp/try", "rm draft", "rm owners"]
                steps = [write(host, "draft"), *(shell(host, command) for command in commands)]
                after = ["shutgate undo && cat draft", "cat ~/.shutgate/sessions/*.jsonl"]
                report = rig.run(host, [f"shutgate setup --host {host}", start, *after], steps, files={"project/owners": "x"})
                calls = [it for it in report.records if "outcome" in it]
                seen = [(it["outcome"], "undo" in it.get("details", {})) for it in calls]
                plain, saved = ("passed", False), ("passed", True)
                self.assertEqual(seen, [plain, saved, plain, saved, saved, ("timeout", False)], report)
                self.assertTrue(report.output(2).endswith("second\n"), report)
                self.assertEqual(report.output(3).count('{"ended"'), 5, report)
