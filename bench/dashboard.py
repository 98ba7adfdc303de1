"""Times the dashboard's page and routes, as a browser on the same machine meets them. Usage: dashboard.py HOME..."""

import json
import os
import pty
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

RUNS = 15
PAGE = ["/", "/style.css", "/app.js", "/dom.js", "/views.js", "/icon.svg"]
ROUTES = ["/api/state", "/api/records", "/api/records?limit=1000", "/api/records?verdict=block",
          "/api/records?grep=no-such-text", "/api/records?before=200", "/agent-blunders", "/api/stats?range=day"]
# The numbers are kept once they are gathered, so this is timed on a new dashboard each time.
FIRST_CHART = "/api/stats?range=week"


def environment(home: Path) -> dict[str, str]:
    return {"HOME": str(home), "PATH": "/usr/bin:/bin", "NO_COLOR": "1"}


class Browser:
    """One connection, which is kept open."""

    def __init__(self, connection: HTTPConnection, code: str) -> None:
        self.connection, self.token = connection, code
        self.token = json.loads(self.fetch("/api/login", "POST"))["token"]

    def fetch(self, path: str, method: str = "GET") -> bytes:
        self.connection.request(method, path, headers={"Authorization": f"Bearer {self.token}"})
        response = self.connection.getresponse()
        body = response.read()
        assert response.status == 200, (path, body)
        return body

    def ms(self, paths: list[str], method: str = "GET") -> float:
        started = time.perf_counter()
        for path in paths:
            self.fetch(path, method)
        return (time.perf_counter() - started) * 1000


@contextmanager
def dashboard(home: Path) -> Iterator[Browser]:
    ours, theirs = pty.openpty()
    with subprocess.Popen([home / ".shutgate/bin/shutgate", "dash", "--port", "0"], env=environment(home),
                          stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True) as server:
        os.close(theirs)
        try:
            screen = ""
            while not (link := re.search(r":(\d+)/#(\w{32})", screen)):
                screen += os.read(ours, 4096).decode()
            with closing(HTTPConnection("127.0.0.1", int(link[1]))) as connection:
                yield Browser(connection, link[2])
        finally:
            server.kill()
            os.close(ours)


def refused_call(home: Path) -> str:
    """The id of a new request. Nothing runs the command."""
    call = {"session_id": "s", "cwd": str(home / "project"), "hook_event_name": "PreToolUse", "tool_name": "Bash",
            "tool_input": {"command": "pkill no-such-program"}}
    hook = subprocess.run([home / ".shutgate/bin/shutgate-hook", "claude"], input=json.dumps(call), text=True,
                          env=environment(home), capture_output=True)
    return str(re.findall(r"shutgate approve (\w+)", hook.stderr)[0])


def times(home: Path) -> Iterator[tuple[str, list[float]]]:
    with dashboard(home) as browser:
        # Before the page asks for its state, since from then on a call is held.
        answers = [browser.ms([f"/api/requests/{refused_call(home)}/deny"], "POST") for _ in range(RUNS)]
        yield "the page's six files", [browser.ms(PAGE) for _ in range(RUNS)]
        for route in ROUTES:
            yield route, [browser.ms([route]) for _ in range(RUNS)]
    first = []
    for _ in range(RUNS):
        with dashboard(home) as browser:
            first.append(browser.ms([FIRST_CHART]))
    yield f"{FIRST_CHART}, at first", first
    yield "/api/requests/ID/deny", answers


if __name__ == "__main__":
    for row in zip(*(list(times(Path(home))) for home in sys.argv[1:])):
        print(f"{'dash ' + row[0][0]:52}" + "".join(f"{statistics.median(runs):10.1f}" for _, runs in row))
