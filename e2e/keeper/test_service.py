"""The service files, and what a keeper costs while idle. No service manager is ever called."""

import contextlib
import json
import os
import re
import subprocess
import tempfile
import threading
import time
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

SHUTGATE = str(Path(os.environ["SHUTGATE_BIN_DIR"], "shutgate"))
IDLE_SECONDS = 20


class QuietTelegram(BaseHTTPRequestHandler):
    """Holds each poll for as long as it asks, and never has news."""

    polled = threading.Event()

    def do_POST(self) -> None:
        query = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.polled.set()
        time.sleep(query.get("timeout", 0))
        answer = b'{"ok": true, "result": []}'
        with contextlib.suppress(ConnectionError):
            self.send_response(200)
            self.send_header("Content-Length", str(len(answer)))
            self.end_headers()
            self.wfile.write(answer)

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Service(unittest.TestCase):
    def setUp(self) -> None:
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()), "100% a home")
        self.home.mkdir()
        self.env = {"HOME": str(self.home), "PATH": "/usr/bin:/bin", "XDG_RUNTIME_DIR": str(self.home.parent)}
        self.run_here(SHUTGATE, "setup", "--host", "claude")

    def run_here(self, *words: str) -> str:
        done = subprocess.run(words, env=self.env, cwd=self.home, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout + done.stderr

    def test_the_units_pass_systemd_analyze(self) -> None:
        self.run_here(SHUTGATE, "keeper", "install", "--no-start")
        units = sorted(map(str, (self.home / ".config/systemd/user").iterdir()))
        self.assertEqual(len(units), 3)
        self.assertNotIn("shutgate", self.run_here("systemd-analyze", "--user", "verify", *units))

    def test_an_idle_keeper_is_small_and_quiet(self) -> None:
        self.idles("idle", "")

    def test_so_is_one_that_listens_to_telegram(self) -> None:
        server = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), QuietTelegram))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.shutdown)
        bot = f'[telegram]\ntoken = "1:made-up"\nowner = 1\nurl = "http://127.0.0.1:{server.server_port}"\n'
        self.idles("idle with Telegram", bot)
        self.assertTrue(QuietTelegram.polled.is_set())

    def idles(self, title: str, config: str) -> None:
        watches = '[watch.disk]\nkind = "disk"\nprune = false\n[watch.swap]\nkind = "swap"\n[watch.hooks]\nkind = "hooks"\n'
        cron = '[cron.daily]\nschedule = "0 3 1 1 *"\nrun = "true"\n'
        (self.home / ".shutgate/keeper.toml").write_text(f"[fallback]\ndesktop = false\n{watches}{cron}{config}")
        keeper = self.enterContext(subprocess.Popen([SHUTGATE, "keeper", "run"], env=self.env))
        self.addCleanup(keeper.terminate)

        def busy() -> float:
            threads = Path(f"/proc/{keeper.pid}/task").glob("*/schedstat")
            return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9

        time.sleep(3)
        before = busy()
        time.sleep(IDLE_SECONDS)
        share = (busy() - before) / IDLE_SECONDS
        resident = int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{keeper.pid}/status").read_text())[0]) * 1024
        print(f"\n{title}: {resident / 1e6:.1f} MB resident, {share:.3%} of one core")
        self.assertLess(resident, 15e6)
        self.assertLess(share, 0.005)
