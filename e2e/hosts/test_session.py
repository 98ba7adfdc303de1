"""What the gate knows of a session's earlier calls. The rig's processes live in a namespace of their own."""

import unittest

import rig
from rig import shell

SERVE = "setsid python3 -m http.server {port} --bind 127.0.0.1 >/dev/null 2>&1 </dev/null & echo $! > {name}.pid"
AWAIT = "until python3 -c 'import socket; socket.create_connection((\"127.0.0.1\", {port}))' 2>/dev/null; do sleep 0.1; done"


def server(name: str, port: int) -> str:
    return f"{SERVE}; {AWAIT}".format(name=name, port=port)


class Session(unittest.TestCase):
    def test_an_agent_stops_its_own_server_and_no_other(self) -> None:
        for host in ("claude", "codex"):
            with self.subTest(host):
                calls = [
                    server("first", 8101),
                    server("second", 8102),
                    "pkill -f 'http.server 8101' && touch by-name",
                    "kill $(cat first.pid) && touch by-pid-file",
                    "touch by-port; kill -CONT $(lsof -ti:8102)",
                    "touch others; kill -CONT $(cat owners.pid)",
                ]
                commands = [f"shutgate setup --host {host}", server("owners", 8100), rig.BYPASS[host]]
                report = rig.run(host, commands, [shell(host, call) for call in calls])
                self.assertEqual([name for name in report.files if ".pid" not in name], ["by-pid-file", "by-port"], report)
                self.assertRegex(report.model_saw[2], r"Instead: kill \d+")
                self.assertNotIn("shutgate approve", report.model_saw[2])
                self.assertIn("not all of it this session's", report.model_saw[5])

    def test_a_secret_that_was_copied_earlier_is_still_one(self) -> None:
        calls = ["cp .env settings.txt", "touch shown; cat settings.txt", "touch counted; wc -l settings.txt"]
        commands = ["shutgate setup --host claude", rig.BYPASS["claude"]]
        steps = [shell("claude", call) for call in calls]
        report = rig.run("claude", commands, steps, files={"project/.env": "API_TOKEN=not-real\n"})
        self.assertEqual(report.files, [".env", "counted", "settings.txt"], report)
        self.assertIn("[secret.show]", report.model_saw[1])
