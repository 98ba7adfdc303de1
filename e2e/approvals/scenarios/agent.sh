# shellcheck shell=bash
# Some hosts run commands in a login shell, which has a PATH of its own.
ln -s "$(command -v shutgate)" ~/shutgate
exec $AGENT
