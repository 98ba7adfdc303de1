"""Each function runs inside the rig, named by the first argument. `test_seats.py` scripts the model for it."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

from driver import HOME, STATE, TMUX, Keeper, hosts_running, screen, shutgate

BYPASS = 'args = ["--dangerously-skip-permissions"]'


def survives(keeper: Keeper) -> None:
    keeper.configure(BYPASS)
    keeper.start()
    first = keeper.seat_is("idle")
    Path("note.txt").write_text("inlined without a hook\n")
    shutgate("send", "--to", "main", "!touch typed\nRemember the heron. C-c \x1b[201~\r@note.txt")
    keeper.seat_is("idle")
    keeper.tells("[seat main] from the seat")

    # The host that its agent started has not taken the seat's place.
    assert keeper.seat()["session"] == first["session"] and keeper.seat()["context"] == 0

    os.kill(first["process"], signal.SIGKILL)
    keeper.tells("main has crashed")
    resumed = keeper.seat_is("idle", unlike=first)

    keeper.kill()
    keeper.start()
    shutgate("cron", "add", "later", "--at", "1s", "--seat", "main", "--prompt", "After the keeper was killed.")
    keeper.until("the one-shot is gone", lambda: "later" not in (HOME / ".shutgate/keeper.toml").read_text())
    assert keeper.seat_is("idle")["process"] == resumed["process"] and hosts_running() == 1

    # A keeper that died just after it had started a seat knows nothing of it.
    keeper.kill()
    seats = json.loads((STATE / "seats.json").read_text())
    seats["content"]["main"]["run"] = None
    (STATE / "seats.json").write_text(json.dumps(seats))
    keeper.start()
    keeper.until("it is adopted", lambda: keeper.seat()["process"] == resumed["process"])
    assert hosts_running() == 1
    shutgate("seat", "restart", "main")
    resumed = keeper.seat_is("idle", unlike=resumed)

    keeper.configure(f'{BYPASS}\nmax_session = "1s"')
    keeper.until("it is rotated", lambda: keeper.seat()["process"] != resumed["process"])
    keeper.configure(BYPASS)
    rotated = keeper.seat_is("idle", unlike=resumed)

    # As after a reboot.
    keeper.kill()
    subprocess.run([*TMUX, "kill-server"], check=True)
    keeper.start()
    keeper.seat_is("idle", unlike=rotated)
    shutgate("send", "--to", "main", "The last word.")
    assert keeper.seat_is("idle")["session"] == first["session"] and hosts_running() == 1
    shutgate("seat", "retire", "main")
    assert keeper.seat()["state"] == "retired" and hosts_running() == 0


def asks(keeper: Keeper) -> None:
    keeper.configure('args = ["--permission-mode", "default"]')
    keeper.start()
    for told in ("main asks permission for Bash:\ntouch marker", "main asks:\nWhich colour?\n- Red\n- Blue"):
        keeper.tells(told)
        waiting = keeper.seat_is("waiting")
        if "Bash" in told:
            shutgate("send", "--to", "main", "1")
            time.sleep(4)  # Long enough for the keeper to have typed it, if it were going to.
            assert keeper.seat()["messages_waiting"] == 1
        shutgate("seat", "restart", "main")
    keeper.seat_is("idle", unlike=waiting)
    subprocess.run([*TMUX, "send-keys", "-t", "main", "-l", "/compact"], check=True)
    time.sleep(1)
    subprocess.run([*TMUX, "send-keys", "-t", "main", "Enter"], check=True)
    keeper.tells("main is compacting")


def plans(keeper: Keeper) -> None:
    keeper.configure('args = ["--permission-mode", "plan"]')
    keeper.start()
    keeper.seat_is("idle")
    # The host takes a plan only from a file with a random name, which it gives when it refuses the first.
    plan = Path(re.findall(r"/\S+/plans/\S+\.md", screen())[0])
    plan.parent.mkdir(exist_ok=True)
    plan.write_text("Paint the shed.")
    shutgate("send", "--to", "main", "Show it.")
    keeper.tells("main has a plan:\nPaint the shed.")
    keeper.seat_is("waiting")


def fills_the_disk(keeper: Keeper) -> None:
    """The keeper's state lies on a small disk of its own, which is filled while it runs."""
    keeper.configure("program = '/missing'\n[watch.state]\nkind = 'disk'\nevery = '1s'\nprune = false\n"
                     f"path = '{STATE}'\nwarn = '9 KiB'\ncritical = '9 KiB'\nemergency = '9 KiB'")
    STATE.mkdir(parents=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "none", STATE], check=True)
    keeper.start()
    keeper.tells("main cannot start")
    keeper.until("the outbox is empty", lambda: "empty" in shutgate("keeper", "status"))
    subprocess.run(f"cat /dev/zero > {STATE}/filler", shell=True, stderr=subprocess.DEVNULL)
    keeper.tells("state: emergency")
    beat = (STATE / "heartbeat").stat().st_mtime
    keeper.until("the heart beats", lambda: (STATE / "heartbeat").stat().st_mtime > beat + 8)
    (STATE / "filler").unlink()
    keeper.tells("state: recovered")
    assert len(keeper.told) == len(set(keeper.told)) < 10, keeper.told


def hands_off(keeper: Keeper) -> None:
    keeper.configure(f"{BYPASS}\nwindow = 100000")
    keeper.start()
    keeper.tells("main has used 82% of its context")
    full = keeper.seat_is("idle")
    shutgate("send", "--to", "main", "Go on.")
    keeper.tells("handed off at 90%")
    assert keeper.seat_is("idle", unlike=full)["session"] != full["session"]


def failing_model(errors: list[tuple[int, str, str]]) -> str:
    """The rig's model, but that answers each turn with the first of `errors` while there is one."""

    class Model(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if errors:
                status, kind, message = errors[0]
                answer = json.dumps({"type": "error", "error": {"type": kind, "message": message}}).encode()
                content = "application/json"
            else:
                with urlopen(Request(os.environ["ANTHROPIC_BASE_URL"] + self.path, body)) as real:
                    status, answer, content = 200, real.read(), real.headers["Content-Type"]
            self.send_response(status)
            self.send_header("Content-Type", content)
            self.send_header("x-should-retry", "false")
            self.end_headers()
            self.wfile.write(answer)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def fails(keeper: Keeper) -> None:
    errors: list[tuple[int, str, str]] = []
    keys = f'{BYPASS}\nenv = {{ ANTHROPIC_BASE_URL = "{failing_model(errors)}", CLAUDE_CODE_MAX_RETRIES = "0" }}'
    keeper.configure(f"{keys}\nwindow = 1000000")
    keeper.start()
    first = keeper.seat_is("idle")

    errors.append((400, "invalid_request_error", "prompt is too long: 1200000 tokens > 1000000 maximum"))
    shutgate("send", "--to", "main", "One oversized file.")
    keeper.tells("main ended its turn in an error")
    assert keeper.seat_is("idle")["process"] == first["process"]
    keeper.configure(f"{keys}\nwindow = 100000")
    shutgate("send", "--to", "main", "Now the usage bears it out.")
    keeper.tells("its context overflowed at 82%")
    errors.clear()
    assert keeper.seat_is("idle", unlike=first)["session"] != first["session"]

    errors.append((429, "rate_limit_error", "You've hit your limit · resets 6am (UTC)"))
    shutgate("send", "--to", "main", "Once more.")
    assert keeper.seat_is("capped")["capped_until"].endswith("T06:01:00Z")


def crashes(keeper: Keeper) -> None:
    """The host is a script that notes what it was given and dies."""
    folder = HOME / "a #(touch expanded) b;"
    folder.mkdir()
    host = HOME / "host"
    host.write_text('#!/bin/sh\necho "$PWD|$2|$3|${TMUX-none}" >> ~/starts\necho out of memory\nsleep 1\nexit 9\n')
    host.chmod(0o755)
    keeper.configure("program = '~/host'\nargs = ['$(touch x);', '#{pid}']", folder.name)
    keeper.start()
    keeper.tells("restarts in 4s (2 of 10 a day)")
    assert "out of memory" in keeper.told[0], keeper.told
    keeper.kill()
    seats = json.loads((STATE / "seats.json").read_text())
    seats["content"]["main"]["crashes"] *= 5
    (STATE / "seats.json").write_text(json.dumps(seats))
    keeper.start()
    keeper.tells("has crashed 11 times in a day")
    assert (HOME / "starts").read_text() == f"{folder}|$(touch x);|#{{pid}}|none\n" * 3
    assert keeper.seat()["state"] == "dark" and not list(HOME.rglob("expanded"))
    shutgate("seat", "start", "main")
    keeper.until("it starts again", lambda: (HOME / "starts").read_text().count("\n") > 3)


if __name__ == "__main__":
    globals()[sys.argv[1]](Keeper())
