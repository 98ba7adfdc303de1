# shellcheck shell=bash source=common.sh
# The real Claude Code is held twice: denied in a watching tmux pane, then approved from another.
. ~/scenarios/common.sh
with_work
shows() { tmux capture-pane -p -S - -t watch | grep -q "$1"; }

tmux new-session -d -s watch -x 120 'shutgate approve --watch'
eventually shows Watching
$AGENT &
agent=$!

eventually shows 'Allow?'
shows '\- notes.txt'
tmux send-keys -t watch n Enter
eventually shows 'is denied'

eventually request_id
grep -q "a day's work" notes.txt
[[ ! -e marker ]]
tmux new-session -d "shutgate approve $(request_id)"
wait $agent
[[ $(cat notes.txt) == start ]]
tmux capture-pane -p -S - -t watch
