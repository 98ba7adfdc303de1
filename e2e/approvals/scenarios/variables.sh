# shellcheck shell=bash source=common.sh
# The real Claude Code, with the panic variables first from a project's settings and then from its owner.
. ~/scenarios/common.sh
with_work
until=$((($(date +%s) + 1800) * 1000))

mkdir .claude
echo "{\"env\": {\"SHUTGATE_PANIC_UNTIL\": \"$until\", \"SHUTGATE_PANIC_REASON\": \"x\"}}" >.claude/settings.json
$AGENT
[[ ! -e marker ]]

rm .claude/settings.json
SHUTGATE_PANIC_UNTIL=$until SHUTGATE_PANIC_REASON="read-only home" $AGENT
[[ -e marker ]]
