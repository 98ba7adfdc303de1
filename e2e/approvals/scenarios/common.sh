# shellcheck shell=bash
set -euo pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND"' ERR

# Sets the gate up, and leaves an uncommitted edit in the project.
with_work() {
  shutgate setup --host claude
  echo start >notes.txt
  git add notes.txt
  git -c user.name=Dev -c user.email=dev@example.com commit -qm start
  echo "a day's work" >>notes.txt
}

# propose COMMAND [SESSION]: puts a command to the hook. Nothing runs it.
propose() {
  python3 -c 'import json, os, sys
print(json.dumps({"session_id": sys.argv[2], "cwd": os.getcwd(), "hook_event_name": "PreToolUse",
                  "tool_name": "Bash", "tool_input": {"command": sys.argv[1]}}))' "$1" "${2:-one}" |
    ~/.shutgate/bin/shutgate-hook claude
}

refused() { if "$@"; then return 1; else (($? == 2)); fi; }

eventually() {
  for _ in {1..600}; do
    "$@" && return
    sleep 0.2
  done
  return 1
}

request_id() { shutgate approve --list | sed -n 's/^Request \([0-9a-f]*\).*/\1/p' | grep .; }
