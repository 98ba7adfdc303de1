#!/usr/bin/env python3
"""Has a released Shutgate write one of each kind of state, and packs it for the upgrade test.

    make_fixture.py DIRECTORY_OF_THE_BINARIES OUTPUT.tar.gz

It runs in namespaces of its own, with an empty /tmp and no network, so it sees and leaves nothing of this
machine. Seals and hashes cover the home's path, so the test unpacks the archive at that same path.
Needs Linux, git and unshare.
"""

import base64
import hmac
import json
import os
import pty
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path("/tmp/shutgate-upgrade-fixture")
HOME = ROOT / "home"
PROJECT = HOME / "project"
CLI = "/tmp/bin/shutgate"
ENVIRONMENT = {"HOME": str(HOME), "PATH": "/usr/bin:/bin", "USER": "dev", "NO_COLOR": "1", "TZ": "UTC"}
PASSWORD = "correct horse"
# The copies have to outlast the test's own prunes, whenever it runs.
POLICY = """[undo]
keep_days = 36500

[ship]
check = "test -f README.md"

[[custom_rules]]
name = "refunds"
level = "block"
commands = ["refund"]
reason = "Only support staff refund."
stops = ["refund 7"]
"""


def sh(script: str) -> str:
    return subprocess.check_output(["sh", "-ec", script, CLI], cwd=PROJECT, env=ENVIRONMENT, text=True)


class Terminal:
    """Runs `shutgate` as a person would."""

    def __init__(self, *arguments: str) -> None:
        self.screen = ""
        self.process, self.terminal = pty.fork()
        if self.process == 0:
            os.chdir(PROJECT)
            os.execve(CLI, [CLI, *arguments], ENVIRONMENT)

    def wait_for(self, pattern: str) -> re.Match[str]:
        while not (found := re.search(pattern, self.screen)):
            try:
                self.screen += os.read(self.terminal, 4096).decode(errors="replace")
            except OSError:
                sys.exit(f"it ended without {pattern!r}:\n{self.screen}")
        self.screen = self.screen[found.end() :]
        return found

    def answer(self, prompt: str, line: str) -> "Terminal":
        self.wait_for(prompt)
        # What is typed before the echo is switched off gets discarded.
        time.sleep(0.5)
        os.write(self.terminal, f"{line}\n".encode())
        return self

    def finish(self) -> None:
        if os.waitpid(self.process, 0)[1] != 0:
            sys.exit(self.screen + os.read(self.terminal, 4096).decode())


def hook(event: str, command: str = "", *, attended: bool = False) -> str:
    """Puts a command to the hook, which never runs it."""
    payload = {"session_id": "old", "cwd": str(PROJECT), "hook_event_name": event, "source": "startup"}
    payload["permission_mode"] = "default" if attended else "bypassPermissions"
    call = {"tool_name": "Bash", "tool_input": {"command": command}} if command else {}
    environment = ENVIRONMENT | ({"CLAUDE_CODE_SESSION_ATTENDED": "1"} if attended else {})
    program = [str(HOME / ".shutgate/bin/shutgate-hook"), "claude"]
    text = json.dumps(payload | call)
    return subprocess.run(program, input=text, env=environment, cwd=PROJECT, text=True, capture_output=True).stdout


def agent_runs(command: str) -> None:
    """Runs a command on the fixture's own files. Where the host's prompt comes up, a person says yes."""
    answer = hook("PreToolUse", command, attended=True)
    assert '"deny"' not in answer, answer
    sh(command)
    hook("PostToolUse", command)


def request_for(command: str) -> str:
    found = re.search(r"shutgate approve (\w+)", hook("PreToolUse", command))
    assert found, command
    return found[1]


def make_project() -> None:
    PROJECT.mkdir(parents=True)
    (HOME / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
    (PROJECT / "steps.sh").write_text(
        "# step: first\necho first >> ../steps.log\n\n# step: second\ntest -e ../go\necho second >> ../steps.log\n"
    )
    sh("""git init -q -b main --template=; echo text > README.md; printf '.env\\nsettings.txt\\n' > .gitignore
          mkdir .shutgate; printf '[rules]\\n"work.bulk" = { level = "warn" }\\n' > .shutgate/policy.toml
          git add -A; git commit -qm start; echo API_TOKEN=not-real > .env
          "$0" setup --host claude""")


def make_policies_and_factors() -> None:
    Terminal("factor", "password").answer("New password: ", PASSWORD).answer("Once more: ", PASSWORD).finish()
    for text in [POLICY, 'mode = "strict"\n' + POLICY]:
        (HOME / ".shutgate/policy.toml").write_text(text)
        Terminal("policy", "apply").finish()
    Terminal("policy", "rollback").answer("Password, to", PASSWORD).finish()
    Terminal("policy", "trust").answer("Password, to", PASSWORD).finish()

    # Only one factor is enrolled at a time, so the app's is kept beside the home.
    factor = HOME / ".shutgate/factor.json"
    with_password = {file: file.read_bytes() for file in [factor, factor.with_name("factor-tries.json")]}
    terminal = Terminal("factor", "totp").answer("to replace the factor: ", PASSWORD)
    key = terminal.wait_for(r"this key: (\w+)\s")[1]
    digest = hmac.digest(base64.b32decode(key), (int(time.time()) // 30).to_bytes(8), "sha1")
    number = int.from_bytes(digest[digest[-1] & 15 :][:4]) & 0x7FFFFFFF
    terminal.answer("it shows: ", f"{number % 10**6:06}").finish()
    (ROOT / "totp-key").write_text(key)
    shutil.copy(factor, ROOT / "totp-factor.json")
    for file, content in with_password.items():
        file.write_bytes(content)


def make_copies() -> None:
    sh("""mkdir -p notes/deep notes/empty; printf 'idea\\0\\377' > notes/deep/café; chmod 640 notes/deep/café
          chmod 750 notes/deep; ln -s deep/café notes/link; echo plane > "$(printf 'notes/\\363\\277\\277\\251')"
          echo shelved > README.md; git stash -qm shelved
          git switch -qc side; echo side > side.txt; git add side.txt; git commit -qm side; git switch -q main""")
    hook("SessionStart")
    for command in ["rm -r notes", "git stash clear", "git branch -qD side", "echo again > twice", "rm twice"]:
        agent_runs(command)
    # This copy has been restored, so no later undo may take it again.
    sh('"$0" undo; rm twice; git reflog expire --expire=now --all; git gc -q --prune=now')


def make_calls_and_approvals() -> None:
    agent_runs("cp .env settings.txt")
    hook("PreToolUse", "refund 7")
    Terminal("approve", request_for("npm publish"), "--session").finish()
    Terminal("deny", request_for("gh repo delete dev/project --yes")).finish()
    request_for("terraform destroy")


def make_the_rest() -> None:
    sh('''"$0" job start --name build -- echo built; "$0" job wait build
          "$0" job start --name broken -- false; "$0" job wait broken || true
          "$0" job run steps.sh || true
          "$0" spend add 1.60 --label thumbnails --units 40 --unit image
          "$0" ship check''')
    Terminal("cron", "add", "tidy", "--every", "1h", "--run", "true").finish()
    keeper = subprocess.Popen([CLI, "keeper", "run"], cwd=HOME, env=ENVIRONMENT)
    time.sleep(3)
    keeper.terminate()
    keeper.wait()


def main() -> None:
    if os.getpid() != 1:
        namespaces = ["--map-root-user", "--mount", "--uts", "--net", "--pid", "--fork", "--mount-proc"]
        command = ["unshare", *namespaces, sys.executable, *sys.argv]
        os.execvpe(command[0], command, {"PATH": os.environ["PATH"]})
    binaries = {name: (Path(sys.argv[1]) / name).read_bytes() for name in ["shutgate", "shutgate-hook"]}
    with open(sys.argv[2], "wb") as output:
        subprocess.check_call(["mount", "-t", "tmpfs", "fixture", "/tmp"])
        socket.sethostname("example")
        Path("/tmp/boot_id").write_text("00000000-0000-4000-8000-000000000000\n")
        subprocess.check_call(["mount", "--bind", "/tmp/boot_id", "/proc/sys/kernel/random/boot_id"])
        Path(CLI).parent.mkdir()
        for name, content in binaries.items():
            Path(CLI).with_name(name).write_bytes(content)
            Path(CLI).with_name(name).chmod(0o755)
        make_project()
        make_policies_and_factors()
        make_copies()
        make_the_rest()
        make_calls_and_approvals()
        # The binaries are today's in the test, and the record's reserve is 4 MiB of filler.
        options = ["--sort=name", "--numeric-owner", "--exclude=.shutgate/bin/*", "--exclude=audit/reserve"]
        subprocess.check_call(["tar", "-cz", *options, "-C", ROOT, *sorted(os.listdir(ROOT))], stdout=output)


if __name__ == "__main__":
    main()
