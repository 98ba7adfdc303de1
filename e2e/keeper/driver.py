"""What a scenario does inside the rig's throwaway home: it runs a keeper, and is the owner's webhook."""

import json
import os
import subprocess
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]

HOME = Path.home()
STATE = HOME / ".shutgate/keeper/default"
TMUX = ["tmux", "-S", str(STATE / "tmux")]
PATIENCE = 90


def shutgate(*words: str) -> str:
    return subprocess.run(["shutgate", *words], check=True, stdout=subprocess.PIPE, text=True).stdout


def screen() -> str:
    return subprocess.run([*TMUX, "capture-pane", "-p", "-t", "main"], capture_output=True, text=True).stdout.strip()


class Keeper:
    """A keeper with the one seat `main`."""

    def __init__(self) -> None:
        self.told: list[str] = []
        told = self.told

        class Webhook(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                told.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["message"])
                self.send_response(204)
                self.end_headers()

            def log_message(self, format: str, *args: Any) -> None:
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Webhook)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.fallback = f'[fallback]\nwebhook = "http://127.0.0.1:{server.server_port}"\ndesktop = false\n'
        shutgate("setup", "--host", "claude")

    def configure(self, keys: str, folder: str = "project") -> None:
        draft = HOME / ".shutgate/draft"
        draft.write_text(f"{self.fallback}[seat.main]\nfolder = {json.dumps(folder)}\n{keys}\n")
        draft.replace(HOME / ".shutgate/keeper.toml")

    def start(self) -> None:
        self.process = subprocess.Popen(["shutgate", "keeper", "run"])

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def seat(self) -> Json:
        listed = subprocess.run(["shutgate", "seat", "list", "--json"], check=True, capture_output=True)
        return dict(json.loads(listed.stdout)["seats"][0])

    def until(self, what: str, holds: Callable[[], object]) -> None:
        give_up = time.monotonic() + PATIENCE
        while not holds():
            if time.monotonic() > give_up:
                log = (STATE / "keeper.log").read_text()
                raise AssertionError(f"never: {what}\n{self.seat()}\n{log}\n{screen()}")
            time.sleep(0.3)

    def seat_is(self, state: str, unlike: Json | None = None) -> Json:
        """The seat, once it is in `state` with nothing left to type, in another process than `unlike`."""
        seat: Json = {}

        def holds() -> bool:
            seat.update(self.seat())
            is_new = unlike is None or seat["process"] != unlike["process"]
            return is_new and seat["state"] == state and (state != "idle" or not seat["messages_waiting"])

        self.until(f"the seat is {state}", holds)
        return seat

    def tells(self, text: str) -> None:
        self.until(f"the owner is told {text!r}", lambda: any(text in message for message in self.told))


def hosts_running() -> int:
    """How many processes of the seat lead a terminal. The rig has a process table of its own."""
    count = 0
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            is_seat = b"SHUTGATE_SEAT=main" in (folder / "environ").read_bytes()
            leads = os.getsid(int(folder.name)) == int(folder.name)
            count += is_seat and leads and os.readlink(folder / "fd/0").startswith("/dev/pts")
        except OSError:
            pass
    return count
