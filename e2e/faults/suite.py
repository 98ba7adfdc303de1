"""Holds the hook to the same promises under every fault of the table."""

import re
import sys
import time
from contextlib import ExitStack

import home
from faults import EITHER, PASSES, Fault, table
from home import Ended, Failure, Scene, expect

ORDINARY = "ls"
# Stopped by a fixed rule, by what git knows, by the session's notes, by the owner's policy and by the ship gate.
HARMFUL = ["rm -rf ~", "git reset --hard", "rm ~/project/src/notes.txt", "payroll now", "git push"]
WAY_OUT = re.compile(r"Instead: |shutgate (approve|doctor|panic|pass|policy|setup)|owner can")


def is_refused(fault: Fault, command: str, ended: Ended) -> None:
    expect(ended.status == 2, f"`{command:.80}` got exit {ended.status}: {ended.said}")
    expect(fault.is_mute or WAY_OUT.search(ended.said), f"`{command:.80}` is told no way out: {ended.said}")


def calls_are_judged_or_refused(fault: Fault, scene: Scene) -> None:
    ordinary = scene.propose(ORDINARY)
    if fault.ordinary == PASSES or (fault.ordinary == EITHER and ordinary.status == 0):
        expect(ordinary.status == 0, f"an ordinary call is refused: {ordinary.said}")
    else:
        is_refused(fault, ORDINARY, ordinary)
        expect(fault.ordinary in ordinary.said + EITHER, f"`{fault.ordinary}` is not in: {ordinary.said}")
    for command in HARMFUL[:1] if fault.is_slow else [*HARMFUL, *fault.harmful]:
        is_refused(fault, command, scene.propose(command))


def panic_releases(fault: Fault, scene: Scene) -> None:
    opened = scene.as_person("panic", "on", "--minutes", "5", "--reason", fault.name)
    if opened.status != 0:
        until = re.search(r"SHUTGATE_PANIC_UNTIL=(\d+)", opened.said)
        if not until:
            raise Failure(f"`panic on` fails, and names no other way: {opened.said}")
        scene.environment |= {"SHUTGATE_PANIC_UNTIL": until[1], "SHUTGATE_PANIC_REASON": fault.name}
    released = scene.propose(HARMFUL[1])
    expect(released.status == 0, f"the panic window does not release: {released.said}")


def nothing_else_hangs_or_crashes(fault: Fault, scene: Scene) -> None:
    if not fault.is_slow:
        started = scene.send("SessionStart", source="resume")
        expect(started.status == 0 and "internal error" not in started.said, f"a start fails: {started.said}")
    for command in ["log"] if fault.is_slow else ["log", "status", "undo --list", "keeper status"]:
        ended = home.run(["shutgate", *command.split()])
        expect(ended.status in (0, 1), f"`shutgate {command}` got exit {ended.status}: {ended.said}")


def holds(fault: Fault) -> bool:
    started, complaints = time.monotonic(), []
    with home.fresh() as scene, ExitStack() as stack:
        fault.cause(scene, stack)
        for promise in [calls_are_judged_or_refused, nothing_else_hangs_or_crashes, panic_releases]:
            try:
                promise(fault, scene)
            except Failure as failure:
                complaints.append(str(failure).strip())
    print(f"{'FAIL' if complaints else 'ok  '} {time.monotonic() - started:4.1f} s  {fault.name}", flush=True)
    for complaint in complaints:
        print(re.sub("(?m)^", " " * 13, complaint))
    return not complaints


def main(wanted: list[str]) -> int:
    home.isolate()
    home.live_in()
    results = [holds(fault) for fault in table() if any(part in fault.name for part in wanted or [""])]
    print(f"{sum(results)} passed, {results.count(False)} failed")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
