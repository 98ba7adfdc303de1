# shellcheck shell=bash
# Sourced by `.ci/run` and each `e2e/*/run`. Each `need_*` installs something once, and is quick after that.
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
SHUTGATE_BIN_DIR=$(realpath -m "${SHUTGATE_BIN_DIR:-$ROOT/target/release}")
# Outside the checkout, since the rig runs the hosts as another user, who must be able to read them.
TOOLS=${SHUTGATE_E2E_TOOLS:-/var/tmp/shutgate-e2e-$(id -u)}
export ROOT SHUTGATE_BIN_DIR PYTHONPATH=$ROOT/e2e/lib PYTHONDONTWRITEBYTECODE=1
umask 022
mkdir -p "$TOOLS"
[[ -O $TOOLS ]] || { echo "$TOOLS belongs to someone else: set SHUTGATE_E2E_TOOLS" >&2; exit 1; }

# need_debian PACKAGE...
need_debian() {
  local missing=() package sudo=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get -qq -o DPkg::Lock::Timeout=300 update
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends "${missing[@]}" >/dev/null
}

# need_python NAME PIP_ARGUMENT...: puts a virtual environment with these packages first on the PATH.
need_python() {
  local environment=$TOOLS/python-$1
  shift
  if [[ ! -x $environment/bin/pip ]]; then
    python3 -c 'import ensurepip' 2>/dev/null || need_debian python3 python3-venv
    python3 -m venv "$environment"
  fi
  "$environment/bin/pip" install -q --disable-pip-version-check "$@"
  PATH=$environment/bin:$PATH
}

# Puts a recent Node first on the PATH, and its folder in HOSTS_NODE_DIR. Debian's is too old for the hosts.
need_node() {
  if [[ -z ${HOSTS_NODE_DIR:-} ]]; then
    HOSTS_NODE_DIR=$TOOLS/node/bin
    if [[ ! -x $HOSTS_NODE_DIR/node ]]; then
      command -v micromamba >/dev/null ||
        { echo "install micromamba, or set HOSTS_NODE_DIR to the folder that holds Node 26" >&2; return 1; }
      micromamba create -q -y -p "$TOOLS/node" -c conda-forge nodejs=26
    fi
  fi
  export HOSTS_NODE_DIR PATH=$HOSTS_NODE_DIR:$PATH
}

# need_npm NAME PACKAGE@VERSION...: installs into $TOOLS/NAME, and runs no package's install script.
need_npm() {
  local folder=$TOOLS/$1
  shift
  need_node
  [[ $(cat "$folder/installed" 2>/dev/null) == "$*" ]] && return 0
  mkdir -p "$folder"
  npm install --prefix "$folder" --loglevel=error --no-audit --no-fund --ignore-scripts "$@"
  echo "$*" >"$folder/installed"
}

# The real hosts, at the versions whose contracts were measured, and all that the rig needs. Sets HOSTS_DIR.
need_hosts() {
  need_debian git iproute2 util-linux python3
  need_node
  [[ -n ${HOSTS_DIR:-} ]] && return 0
  need_npm hosts @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0 \
    @github/copilot@1.0.102 opencode-ai@1.19.5
  export HOSTS_DIR=$TOOLS/hosts
  # These two link their platform's binary in an install script, which may also start it.
  mkdir -p "$HOSTS_DIR/home"
  (cd "$HOSTS_DIR/node_modules/@anthropic-ai/claude-code" && env -i HOME="$HOSTS_DIR/home" PATH="$PATH" node install.cjs)
  (cd "$HOSTS_DIR/node_modules/opencode-ai" && env -i HOME="$HOSTS_DIR/home" PATH="$PATH" node postinstall.mjs)
}
