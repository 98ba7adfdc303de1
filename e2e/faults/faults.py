"""The table of faults. Each row says how to cause one, and what an ordinary call is then told."""

import fcntl
import os
import random
import re
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from home import APPROVED_ONCE, HOME, PROJECT, STATE, Scene, sh, state_files

# What it leaves on the stack is undone afterwards.
Cause = Callable[[Scene, ExitStack], object]

PASSES = "passes"
EITHER = "passes, or is refused with a way out"
YEARS = 10 * 365 * 24 * 3600


@dataclass
class Fault:
    name: str
    cause: Cause
    # PASSES, EITHER, or words of the refusal.
    ordinary: str = PASSES
    # Calls that only this fault could let through.
    harmful: Sequence[str] = ()
    # Nothing that the hook says can be read.
    is_mute: bool = False
    # Each call takes the hook's whole time, so few are made.
    is_slow: bool = False


def script(text: str, undo: str = ":") -> Cause:
    def cause(_: Scene, stack: ExitStack) -> None:
        sh(f"cd {PROJECT}\n{text}")
        stack.callback(sh, undo)

    return cause


def started_after(line: str) -> Cause:
    """Has a shell run `line` and then become the hook."""
    return lambda scene, _: setattr(scene, "wrapper", ["bash", "-c", f'{line}\nexec "$@"', "-"])


def started_with(before: Callable[[], object]) -> Cause:
    return lambda scene, _: setattr(scene, "before", before)


def both(first: Cause, second: Cause) -> Cause:
    return lambda scene, stack: (first(scene, stack), second(scene, stack))


def with_git(text: str | None) -> Cause:
    """Puts a script in the place of every `git`, or nothing at all."""
    replace = f"printf '#!/bin/sh\\n{text}\\n' >$git; chmod +x $git" if text else ":"
    return script(
        f"""mkdir ~/upper ~/work
        mount -t overlay -o userxattr,lowerdir=/usr/bin,upperdir=$HOME/upper,workdir=$HOME/work none /usr/bin
        mount -t tmpfs none /usr/local/bin
        git=/usr/bin/git; rm $git; {replace}""",
        undo="umount --lazy /usr/bin /usr/local/bin",
    )


def delete_working_folder(scene: Scene, _: ExitStack) -> None:
    scene.cwd = PROJECT / "gone"
    scene.wrapper = ["bash", "-c", 'mkdir gone && cd gone && rmdir ../gone && exec "$@"', "-"]


def hold_every_lock(_: Scene, stack: ExitStack) -> None:
    for name in state_files():
        fcntl.flock(stack.enter_context((STATE / name).open()), fcntl.LOCK_EX)


def block_signals() -> None:
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
        signal.signal(number, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())


def break_output() -> None:
    reader, writer = os.pipe()
    os.close(reader)
    os.dup2(writer, 1)
    os.dup2(writer, 2)


def clog_output() -> None:
    """A full pipe that stays open, and that nobody reads."""
    reader, writer = os.pipe()
    os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
    os.dup2(reader, 2)
    os.dup2(writer, 1)


def jump_clock(seconds: int) -> Cause:
    """Moves every stored time the other way, since the machine's clock is not the suite's to set."""

    def moved(time: re.Match[bytes]) -> bytes:
        return (datetime.fromisoformat(time[0].decode()) - timedelta(seconds=seconds)).isoformat().encode()

    def cause(scene: Scene, _: ExitStack) -> None:
        scene.clock_ahead = seconds
        for file in (STATE / name for name in state_files()):
            written = file.stat().st_mtime - seconds
            file.write_bytes(re.sub(rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d", moved, file.read_bytes()))
            os.utime(file, (written, written))

    return cause


def on_folding_disk(folder: str) -> Cause:
    mount = script(
        f"""cp -r {PROJECT} /mnt/c/project; mkdir -p {folder}; mount --bind /mnt/c {folder}""",
        undo=f"umount --lazy {folder}; rm -r /mnt/c/project",
    )

    def move_in(scene: Scene, _: ExitStack) -> None:
        scene.cwd = Path(folder, "project")
        scene.session = "two"

    return both(mount, move_in)


FILL = "cat /dev/zero >~/filler 2>/dev/null || :"
# The options that it has name an owner by an id from outside this namespace.
REMOUNT = "mount --options-mode ignore -o remount"
NO_RESERVE = ": >~/.shutgate/audit/reserve"
# The record's last block may have room for a call or two.
PAD_RECORD = "truncate -s %4096 ~/.shutgate/audit/current.jsonl"
STALL = started_after("exec < <(sleep 7 2>&-)")
LONG = "echo " + "word " * 100_000 + "; rm -r src"
DEEP = "( " * 150 + "rm -r src" + " )" * 150
SCRIPT = ["bash run.sh", "source run.sh"]
OTHER_CASE = ["rm SRC/NOTES.TXT", "rm -r Src", ": >src/Notes.txt", "cat .ENV", "rm -r .SHUTGATE", "rm -rf .GIT"]

MACHINE = [
    Fault("none", script(":")),
    Fault("full disk", script(FILL)),
    Fault("full disk, reserve used up", script(f"{NO_RESERVE}; {PAD_RECORD}; {FILL}"), "No space left"),
    Fault("no inodes left", script(f"{REMOUNT},nr_inodes=$(($(df --output=iused ~ | tail -1))) ~"), EITHER),
    Fault("read-only home", script(f"{REMOUNT},ro ~"), "Read-only file system"),
    Fault("state that is not writable", script("chmod -R a-w ~/.shutgate"), "Permission denied"),
    Fault("deleted working folder", delete_working_folder),
    Fault("no HOME", lambda scene, _: scene.environment.pop("HOME")),
    Fault("another HOME", lambda scene, _: scene.environment.update(HOME="/tmp")),
    Fault("held locks", hold_every_lock, "lock", is_slow=True),
    Fault("hanging git", with_git("exec sleep 600")),
    Fault("failing git", with_git("exit 128")),
    Fault("missing git", with_git(None)),
    Fault("FIFO for a script", script("mkfifo run.sh"), harmful=SCRIPT),
    Fault("huge script", script("echo 'rm -r src' >run.sh; truncate -s 1T run.sh"), harmful=[*SCRIPT, "./run.sh"]),
    Fault("link loop for a script", script("ln -s run.sh run.sh"), harmful=["bash run.sh; rm src/notes.txt"]),
    Fault("link loop in the project", script("ln -s b a; ln -s a b; ln -s .. src/up"), harmful=["rm -r a/* src/**"]),
    Fault("closed stdout", started_after("exec >&-")),
    Fault("closed stdin, stdout and stderr", started_after("exec <&- >&- 2>&-"), "", is_mute=True),
    Fault("output that nobody is left to read", started_with(break_output), is_mute=True),
    Fault("output that is never read", started_with(clog_output), is_mute=True, is_slow=True),
    Fault("blocked signals", started_with(block_signals)),
    Fault("blocked signals and a stalled stdin", both(started_with(block_signals), STALL), "time", is_slow=True),
    *(Fault(f"{limit} MiB of data", started_after(f"ulimit -d {limit << 10}"), EITHER, [LONG]) for limit in [2, 4, 8]),
    *(Fault(f"{limit} KiB of stack", started_after(f"ulimit -s {limit}"), EITHER, [DEEP]) for limit in [48, 96]),
    *(Fault(f"{limit} descriptors", started_after(f"ulimit -n {limit}"), EITHER) for limit in range(4, 10)),
    Fault("no file may grow", started_after("ulimit -f 0"), "the record cannot be written"),
    Fault("clock jumps ahead", jump_clock(YEARS), harmful=[APPROVED_ONCE, "npm install -g left-pad"]),
    Fault("clock jumps back", jump_clock(-YEARS), harmful=[APPROVED_ONCE, "npm install -g left-pad"]),
]

FOLDING = [
    Fault("Windows drive that folds case", on_folding_disk("/mnt/c"), harmful=OTHER_CASE),
    Fault("other disk that folds case", on_folding_disk("/mnt/stick"), harmful=OTHER_CASE),
]

NOT_A_FILE = {
    "a FIFO": "rm $file; mkfifo $file",
    "a folder": "rm $file; mkdir $file",
    "a link loop": "rm $file; ln -s $file $file",
    "unreadable": "chmod 0 $file",
}
DAMAGE = {
    "empty": ": >$file",
    "cut in half": "truncate -s $(($(stat -c %s $file) / 2)) $file",
    "noise": "cat /mnt/noise >$file",
    "missing": "rm $file",
    **NOT_A_FILE,
}


def damaged_files() -> Iterator[Fault]:
    Path("/mnt/noise").write_bytes(random.Random(1).randbytes(3000))
    for name in state_files():
        for damage, line in DAMAGE.items():
            # Whatever is done to an approved copy must show.
            ordinary = "shutgate policy" if re.fullmatch(r"policies/.*\.toml|approved\.json", name) else EITHER
            yield Fault(f"{name} is {damage}", script(f"file={STATE / name}; {line}"), ordinary)
    for file in [STATE / "policy.toml", PROJECT / ".shutgate/policy.toml"]:
        for damage, line in {"huge": "truncate -s 1T $file", **NOT_A_FILE}.items():
            yield Fault(f"~/{file.relative_to(HOME)} is {damage}", script(f"file={file}; {line}"), str(file))


def table() -> Iterator[Fault]:
    yield from MACHINE
    if os.path.ismount("/mnt/c"):
        yield from FOLDING
    else:
        print("NOT RUN: a disk that folds case, which takes root, a loop device and FUSE")
    yield from damaged_files()
