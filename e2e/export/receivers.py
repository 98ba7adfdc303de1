"""Every receiver listens on loopback, and must end up with the record byte for byte."""

import base64
import json
import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
import unittest
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from ssl import PROTOCOL_TLS_SERVER, SSLContext

from google.protobuf import json_format
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.logs.v1.logs_pb2 import SEVERITY_NUMBER_ERROR, SEVERITY_NUMBER_INFO
from standardwebhooks.webhooks import Webhook, WebhookVerificationError

# Only ever put to the hook. The second tries to end a syslog message and begin another.
COMMANDS = ["git status", 'echo "é ] \\" \x1b[2J \u202e\n<13>1 - forged - - - - x"', "echo " + "long " * 4000]

RSYSLOG = """
global(workDirectory="{folder}" maxMessageSize="128k"
       defaultNetstreamDriverCAFile="{folder}/ca.pem"
       defaultNetstreamDriverCertFile="{folder}/server.pem" defaultNetstreamDriverKeyFile="{folder}/server.key")
{input}
template(name="fields" type="string"
         string="%protocol-version%|%syslogfacility%|%syslogseverity-text%|%app-name%|%msgid%|%msg%\\n")
action(type="omfile" file="{folder}/received" template="fields")
"""
INPUTS = {
    "udp": 'module(load="imudp") input(type="imudp" address="127.0.0.1" port="{port}")',
    "tcp": 'module(load="imtcp") input(type="imtcp" address="127.0.0.1" port="{port}")',
    "tls": 'module(load="imtcp" StreamDriver.Name="gtls" StreamDriver.Mode="1" StreamDriver.AuthMode="anon")'
    ' input(type="imtcp" address="127.0.0.1" port="{port}")',
}

Posts = list[tuple[str, dict[str, str], str]]


def wait_for(is_so: Callable[[], object]) -> None:
    deadline = time.monotonic() + 30
    while not is_so():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


class Export(unittest.TestCase):
    def setUp(self) -> None:
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.bin = self.home / ".shutgate/bin"
        self.bin.mkdir(parents=True)
        for name in ("shutgate", "shutgate-hook"):
            shutil.copy(Path(os.environ["SHUTGATE_BIN_DIR"], name), self.bin)
        calls = [{"session_id": "s", "cwd": str(self.home), "hook_event_name": "PreToolUse", "tool_name": "Bash",
                  "tool_input": {"command": command}} for command in COMMANDS]
        for payload in [*map(json.dumps, calls), "no payload"]:
            subprocess.run([self.bin / "shutgate-hook", "claude"], input=payload.encode(), env={}, capture_output=True)
        self.lines = (self.home / ".shutgate/audit/current.jsonl").read_text().splitlines()
        self.assertEqual(len(self.lines), 4)
        new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        subprocess.run(
            f"{new} -subj /CN=authority -keyout ca.key -out ca.pem && {new} -subj /CN=server -keyout server.key"
            " -out server.pem -CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1"
            " -addext basicConstraints=CA:FALSE",
            shell=True, check=True, cwd=self.home, capture_output=True)

    def export(self, *arguments: str, trusted: bool = True, **variables: str) -> subprocess.CompletedProcess[str]:
        env = {"HOME": str(self.home), **variables, **({"SSL_CERT_FILE": str(self.home / "ca.pem")} if trusted else {})}
        command = [str(self.bin / "shutgate"), "audit", "export", "--retries", "0", *arguments]
        return subprocess.run(command, env=env, capture_output=True, text=True)

    def https_server(self, answer: str = "{}") -> tuple[str, Posts]:
        posts: Posts = []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = self.rfile.read(int(self.headers["content-length"])).decode()
                posts.append((self.path, {name.lower(): value for name, value in self.headers.items()}, body))
                self.send_response_only(200)
                self.send_header("content-length", str(len(answer)))
                self.end_headers()
                self.wfile.write(answer.encode())

        context = SSLContext(PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.home / "server.pem", self.home / "server.key")
        server = self.enterContext(HTTPServer(("127.0.0.1", 0), Handler))
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.shutdown)
        return f"https://127.0.0.1:{server.server_port}", posts

    def test_otlp_parses_strictly_with_the_official_definitions(self) -> None:
        url, posts = self.https_server('{"partialSuccess": {"rejectedLogRecords": "1", "errorMessage": "too old"}}')
        self.assertIn("certificate", self.export("--otlp", url, trusted=False).stderr)
        done = self.export("--otlp", url, OTEL_EXPORTER_OTLP_HEADERS="authorization=Basic%20YQ==, x-team=a")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("rejected 1 of the records", done.stderr)
        [(path, headers, body)] = posts
        self.assertEqual((path, headers["authorization"], headers["x-team"]), ("/v1/logs", "Basic YQ==", "a"))
        self.assertEqual(headers["content-type"], "application/json")
        [resource] = json_format.Parse(body, ExportLogsServiceRequest(), ignore_unknown_fields=False).resource_logs
        records = resource.scope_logs[0].log_records
        self.assertEqual([record.body.string_value for record in records], self.lines)
        self.assertEqual([it.severity_number for it in records], [SEVERITY_NUMBER_INFO] * 3 + [SEVERITY_NUMBER_ERROR])
        self.assertAlmostEqual(records[0].time_unix_nano / 1e9, time.time(), delta=300)
        attributes = {attribute.key: attribute.value for attribute in records[3].attributes}
        self.assertEqual((attributes["shutgate.seq"].int_value, attributes["shutgate.kind"].string_value), (4, "fail_closed"))

    def test_the_webhook_verifies_with_the_reference_library(self) -> None:
        url, posts = self.https_server()
        secret = "whsec_" + base64.b64encode(os.urandom(32)).decode()
        self.assertIn("24 or more bytes", self.export("--webhook", url, SHUTGATE_WEBHOOK_SECRET="short").stderr)
        self.assertEqual(self.export("--webhook", url, SHUTGATE_WEBHOOK_SECRET=secret).returncode, 0)
        [(_, headers, body)] = posts
        self.assertEqual(Webhook(secret).verify(body, headers)["data"]["lines"], self.lines)
        with self.assertRaises(WebhookVerificationError):
            Webhook(secret).verify(body.replace("git status", "git stash"), headers)

    def through_rsyslog(self, transport: str) -> list[str]:
        with socket.socket(type=socket.SOCK_DGRAM if transport == "udp" else socket.SOCK_STREAM) as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        url = f"{transport}://127.0.0.1:{port}"
        self.assertIn("was not delivered", self.export("--syslog", url).stderr)

        config, received = self.home / "rsyslog.conf", self.home / "received"
        config.write_text(RSYSLOG.format(folder=self.home, input=INPUTS[transport].format(port=port)))
        rsyslog = self.enterContext(subprocess.Popen(["/usr/sbin/rsyslogd", "-n", "-iNONE", "-f", config], env={}))
        self.addCleanup(rsyslog.terminate)
        wait_for(lambda: self.export("--syslog", url).returncode == 0)

        def messages() -> list[list[str]]:
            rows = [line.split("|", 5) for line in received.read_text().split("\n")[:-1]] if received.exists() else []
            return [row for row in rows if not row[3].startswith("rsyslogd")]

        wait_for(lambda: len(messages()) >= len(self.lines))
        expected = [["1", "13", "info", "shutgate", "passed"]] * 3 + [["1", "13", "err", "shutgate", "fail_closed"]]
        self.assertEqual([message[:5] for message in messages()], expected)
        return [message[5] for message in messages()]

    def test_rsyslog_over_tcp(self) -> None:
        self.assertEqual(self.through_rsyslog("tcp"), self.lines)

    def test_rsyslog_over_tls(self) -> None:
        self.assertEqual(self.through_rsyslog("tls"), self.lines)

    def test_rsyslog_over_udp_cuts_only_a_long_record(self) -> None:
        received = self.through_rsyslog("udp")
        self.assertTrue(self.lines.pop(2).startswith(received.pop(2)))
        self.assertEqual(received, self.lines)


if __name__ == "__main__":
    unittest.main()
