# shellcheck shell=bash source=common.sh
# A late approval over a real SSH session. The server is a child of the client, and listens nowhere.
. ~/scenarios/common.sh
with_work
for key in host user; do ssh-keygen -q -t ed25519 -N '' -f ~/$key; done
server="$SSHD -i -e -f /dev/null -h $HOME/host -o AuthorizedKeysFile=$HOME/user.pub -o StrictModes=no"
remote() { ssh -F /dev/null -i ~/user -o ProxyCommand="$server" -o StrictHostKeyChecking=no "$@"; }

refused propose 'git reset --hard'
approve=".shutgate/bin/shutgate approve $(request_id)"
(remote dev@localhost "$approve" 2>&1 || true) | grep 'ssh -t'
remote -tt dev@localhost "$approve"
propose 'git reset --hard'
