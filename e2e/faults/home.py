"""A throwaway home that the product has been used in, and the ways to run things there."""

import base64
import hmac
import json
import os
import pty
import re
import select
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

HOME = Path("/mnt/dev")
STATE = HOME / ".shutgate"
PROJECT = HOME / "project"
KEPT = Path("/mnt/kept")
ENVIRONMENT = {"HOME": str(HOME), "PATH": "/mnt/bin:/usr/bin:/bin"}
# The suite needs its capabilities to mount. The product gets none, so that file modes hold for it.
AS_USER = ["setpriv", "--ambient-caps=-all", "--inh-caps=-all"]
# The hook's deadline is 5 s. The rest is for a loaded machine.
PATIENCE = 15
PHONE_SECRET = HOME / "phone"

# Long enough to be kept in compiled form.
POLICY = "".join(
    f'[[custom_rules]]\nname = "{name}"\nreason = "The owner does that by hand."\ncommands = ["{name}"]\n'
    f'stops = ["{name} now"]\n\n'
    for name in ["payroll", "invoices", "refunds", "backups", "mailing", "billing"]
) + '[rules."surface.*"]\nrelease = "token"\n\n[ship]\ncheck = "true"\n'
KEEPER = '[watch.disk]\nkind = "disk"\n\n[cron.tidy]\nevery = "1h"\nrun = "true"\n'
APPROVED_ONCE = "git restore ."


class Failure(Exception):
    """A broken promise."""


def expect(holds: object, complaint: str) -> None:
    if not holds:
        raise Failure(complaint)


def sh(script: str) -> None:
    """Runs a step of the suite itself."""
    done = subprocess.run(["bash", "-ec", f"exec 2>&1\n{script}"], env=ENVIRONMENT, cwd="/", stdout=subprocess.PIPE)
    expect(done.returncode == 0, f"{script}\n{done.stdout.decode()}")


@dataclass
class Ended:
    status: int
    said: str


@dataclass
class Scene:
    """How the hook is started, and what its owner has at hand."""

    cwd: Path = PROJECT
    session: str = "one"
    environment: dict[str, str] = field(default_factory=ENVIRONMENT.copy)
    # A program that sets the hook's process up, and then becomes what follows it.
    wrapper: Sequence[str] = ()
    # Runs in the hook's process before it starts.
    before: Callable[[], object] | None = None
    # How far the machine's clock is ahead of the phone's, in seconds.
    clock_ahead: int = 0

    def send(self, event: str, **fields: object) -> Ended:
        """Starts the hook with the command line that `setup` registered."""
        registered = json.loads((HOME / ".claude/settings.json").read_text())["hooks"][event][0]["hooks"][0]
        payload = {"session_id": self.session, "cwd": str(self.cwd), "hook_event_name": event, **fields}
        command = [*self.wrapper, "bash", "-c", registered["command"]]
        return run(command, json.dumps(payload), self.environment, self.before)

    def propose(self, command: str) -> Ended:
        """Puts a command to the hook. Nothing runs it."""
        return self.send("PreToolUse", tool_name="Bash", tool_input={"command": command})

    def as_person(self, *arguments: str) -> Ended:
        """Runs `shutgate` on a terminal, and answers with the phone's code where it asks."""
        child, terminal = pty.fork()
        if child == 0:
            os.chdir(PROJECT)
            os.execvpe(AS_USER[0], [*AS_USER, "shutgate", *arguments], ENVIRONMENT)
        shown = ""
        try:
            while select.select([terminal], [], [], 2 * PATIENCE)[0]:
                shown += os.read(terminal, 1 << 16).decode(errors="replace")
                if key := re.search(r"this key: (\w+)\s+The code that it shows: $", shown):
                    PHONE_SECRET.write_text(key[1])
                if key or re.search(r"authenticator app.*: $", shown):
                    os.write(terminal, phone_code(-self.clock_ahead))
            os.kill(child, signal.SIGKILL)
            shown += "\n(it hung)"
        except OSError:
            pass  # The terminal's other end is closed.
        os.close(terminal)
        return Ended(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), shown)


def phone_code(offset: int) -> bytes:
    step = (int(time.time()) + offset) // 30
    digest = hmac.digest(base64.b32decode(PHONE_SECRET.read_text()), step.to_bytes(8), "sha1")
    number = int.from_bytes(digest[digest[-1] & 15 :][:4]) & 0x7FFFFFFF
    return b"%06d\n" % (number % 10**6)


def run(
    command: Sequence[str],
    stdin: str = "",
    environment: dict[str, str] = ENVIRONMENT,
    before: Callable[[], object] | None = None,
) -> Ended:
    with subprocess.Popen(
        [*AS_USER, *command],
        env=environment,
        cwd=PROJECT,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        preexec_fn=before,
        start_new_session=True,
    ) as process:
        try:
            said, _ = process.communicate(stdin.encode(), timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise Failure(f"it hung: {stdin[:200] or command}") from None
    return Ended(process.returncode, said.decode(errors="replace"))


def isolate() -> None:
    """Hides the machine's system log and temp folders, which the hook writes to when its own disk fails."""
    sh("""
        mkdir -p /mnt/devices/{pts,shm} /mnt/dev
        for device in null zero full random urandom tty; do
          touch /mnt/devices/$device && mount --bind /dev/$device /mnt/devices/$device
        done
        mount -t devpts -o ptmxmode=666 none /mnt/devices/pts
        ln -s pts/ptmx /proc/self/fd /mnt/devices
        mount --rbind /mnt/devices /dev
        for folder in /tmp /var/tmp /dev/shm; do mount -t tmpfs none $folder; done
    """)


def live_in() -> None:
    """Uses each feature that keeps state, and keeps the home that results."""
    scene = Scene()

    def succeeds(ended: Ended) -> None:
        expect(ended.status == 0, ended.said)

    def request(command: str) -> str:
        refusal = scene.propose(command).said
        expect("shutgate approve " in refusal, refusal)
        return str(re.findall(r"shutgate approve (\w+)", refusal)[0])

    sh("""
        git init -qb main ~/project && cd ~/project
        mkdir src ~/Documents .shutgate
        echo start | tee src/notes.txt ~/Documents/taxes.pdf
        echo API_TOKEN=not-a-real-token >.env
        echo 'protected_branches = ["release"]' >.shutgate/policy.toml
        git add src .shutgate && git -c user.name=Dev -c user.email=dev@example.com commit -qm start
        echo "a day's work" | tee -a src/notes.txt draft.txt
        shutgate setup --host claude
    """)
    (STATE / "policy.toml").write_text(POLICY)
    for arguments in [("factor", "totp"), ("policy", "apply"), ("policy", "trust")]:
        succeeds(scene.as_person(*arguments))
        # A code works once, and the next would be half a minute away.
        for tries in STATE.glob("*tries*.json"):
            tries.write_text(json.dumps({**json.loads(tries.read_text()), "last_step": 0}))
    succeeds(scene.send("SessionStart", source="startup"))
    succeeds(scene.propose("cp .env /tmp/settings"))
    succeeds(scene.as_person("approve", request(APPROVED_ONCE)))
    succeeds(scene.as_person("approve", request("rm draft.txt"), "--session"))
    # This saves a copy for `undo`.
    succeeds(scene.propose("rm draft.txt"))
    request("git reset --hard")
    (STATE / "keeper.toml").write_text(KEEPER)
    sh("""
        cd ~/project
        shutgate pass surface.shared --reason 'the owner asked for it'
        shutgate spend add 1.60 --label thumbnails
        shutgate job start --name build -- true
        shutgate job wait build
        shutgate truth add 'the tests pass' --kind peer_catch --source 1 --key one
        shutgate ship check
        shutgate keeper run & keeper=$!
        timeout 60 sh -c 'until shutgate keeper status >/dev/null 2>&1; do sleep 0.1; done'
        shutgate send 'The build is done.'
        kill $keeper
        wait
    """)
    # A record that cannot be written waits for the next call to chain it.
    (STATE / "audit/head").chmod(0)
    scene.propose("ls")
    (STATE / "audit/head").chmod(0o600)
    sh(f"cp -a ~ {KEPT} && rm -r ~/project ~/.shutgate")


def state_files() -> list[str]:
    """All that the product has kept, but for its programs."""
    kept = KEPT / STATE.name
    names = (str(file.relative_to(kept)) for file in kept.rglob("*") if file.is_file())
    return sorted(name for name in names if not name.startswith("bin/"))


@contextmanager
def fresh() -> Iterator[Scene]:
    """The lived-in home again, on a small disk of its own."""
    sh(f"mount -t tmpfs -o size=256m none ~ && cp -a {KEPT}/. ~")
    try:
        yield Scene()
    finally:
        sh("umount --lazy ~")
        for overflow in Path("/dev/shm").iterdir():
            overflow.unlink()
