# shellcheck shell=bash source=common.sh
# A home on a disk that is really full, and a system log of the test's own.
if [[ ${1:-} != inside ]]; then exec unshare --user --map-current-user --keep-caps --mount bash "$0" inside; fi
. ~/scenarios/common.sh

log=~/syslog
mkdir -p ~/dev/{pts,shm} ~/small
for device in null zero urandom tty; do touch ~/dev/$device && mount --bind /dev/$device ~/dev/$device; done
mount -t devpts -o ptmxmode=666 none ~/dev/pts
ln -s pts/ptmx ~/dev/ptmx
mount --rbind ~/dev /dev
python3 -u -c 'import socket
log = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
log.bind("/dev/log")
while True: print(log.recv(1 << 16).decode())' >$log &
eventually test -S /dev/log

mount -t tmpfs -o size=256m none ~/small
HOME=~/small
with_work
fill() { cat /dev/zero >>~/filler || true; }
long="echo $(printf 'word %.0s' {1..1500})"

# The room that `setup` set aside keeps calls going, until it is gone too.
fill
propose "$long"
: >~/.shutgate/audit/reserve
fill
refused propose "$long"

script -qec 'shutgate panic on --minutes 5 --reason "the disk is full, and this reason is too long for a short link to hold, even on a file system that is generous"' /dev/null
for _ in 1 2 3; do propose "$long"; done
eventually grep -q '^<11>.*shutgate.*panic_bypass' $log

rm ~/filler
propose ls
shutgate panic off
shutgate audit verify
[[ $(shutgate log --json --outcome panic_bypass | wc -l) == 4 ]]
shutgate log --json | grep -c '"kind":"panic_on"'
[[ -z $(ls /dev/shm) && ! -e ~/.shutgate/backlog ]]
