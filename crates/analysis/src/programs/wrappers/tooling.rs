//! The wrappers among development tools.

use super::row::Operands::{Count, Optional, Until};
use super::row::{Kind, Wrapper, options};

pub fn wrapper(name: &str) -> Option<Wrapper> {
    environments(name).or_else(|| secrets(name)).or_else(|| watchers(name)).or_else(|| machines(name))
}

/// These run a command with a project's packages or a version of a toolchain.
fn environments(name: &str) -> Option<Wrapper> {
    Some(match name {
        "cross-env" | "corepack" | "shx" | "sail" | "lando" | "symfony" | "herd" => options("", ""),
        "cross-env-shell" => options("", "").kind(Kind::Joined),
        "npx" | "bunx" | "pnpx" => options(
            "-q -s -y --bun --ignore-existing --ignore-scripts --include-workspace-root \
             --legacy-peer-deps --no --offline --prefer-offline --prefer-online --quiet --silent \
             --verbose --workspaces --yes",
            "-c -p -w --cache --call --loglevel --node-options --package --prefix --registry --userconfig \
             --workspace",
        )
        .kind(Kind::Package)
        .line("-c --call"),
        "uv" | "uvx" => options(
            "-m -n -q -s -U -v --active --all-extras --all-groups --all-packages --compile-bytecode --dev \
             --exact --frozen --gui-script --isolated --locked --managed-python --module --native-tls \
             --offline --only-dev --quiet --refresh --reinstall --script --upgrade --verbose",
            "-C -c -f -i -P -p -w --cache-dir --color --config-file --config-setting --constraints \
             --default-index --directory --env-file --exclude-newer --extra --extra-index-url \
             --find-links --from --group --index --index-strategy --index-url --link-mode \
             --no-binary-package --no-build-package --no-extra --no-group --only-group --package \
             --prerelease --project --python --python-platform --python-preference --refresh-package \
             --reinstall-package --resolution --upgrade-package --with --with-editable \
             --with-requirements",
        )
        .verbs(if name == "uv" { &["run", "tool run"] } else { &[""] })
        .kind(Kind::Package)
        .python("-s --script --gui-script")
        .directory("--directory"),
        "pipx" => options(
            "-e -q -v --editable --quiet --system-site-packages --verbose",
            "-i --index-url --pip-args --python --spec",
        )
        .python("")
        .verbs(&["run"])
        .kind(Kind::Package),
        "poetry" => options("-n -q -v --ansi --quiet --verbose", "-C -P --directory --project")
            .verbs(&["run"])
            .directory("-C --directory"),
        "pipenv" | "pdm" | "hatch" | "rye" | "pixi" => options(
            "-q -v --frozen --locked --quiet --verbose",
            "-e -p --env --environment --manifest-path --project --python --venv",
        )
        .python("")
        .verbs(&["run"]),
        "conda" | "mamba" | "micromamba" => options(
            "-v --debug-wrapper-scripts --dev --live-stream --verbose",
            "-e -n -p -r --cwd --env --name --prefix --root-prefix",
        )
        .verbs(&["run"])
        .directory("--cwd"),
        "bundle" | "asdf" | "pyenv" | "rbenv" | "nodenv" | "composer" | "stack" | "opam" | "fnm" => options(
            "-q -v --keep-file-descriptors --quiet --verbose",
            "--gemfile --package --resolver --switch --using",
        )
        .verbs(&["exec"]),
        "rustup" | "direnv" => {
            options("-q -v --install --quiet --verbose", "").verbs(&["run", "exec"]).operands(Count(1))
        }
        "nvm" => options("--lts --silent", "").verbs(&["exec"]).operands(Optional),
        "volta" => options("--bundled-npm --quiet --verbose", "--env --node --npm --pnpm --yarn")
            .verbs(&["run"])
            .partial(),
        "devbox" => options("-q --pure --quiet", "-c -e --config --env --env-file")
            .verbs(&["run"])
            .kind(Kind::Joined)
            .partial(),
        "mise" | "rtx" => {
            options("-q -v -y --quiet --raw --verbose --yes", "-C -c -E -j --cd --command --env --jobs")
                .verbs(&["exec", "x"])
                .operands(Until("--"))
                .line("-c --command")
                .directory("-C --cd")
        }
        "nix-shell" => options("", "--command --run").operands(Until("")).line("--command --run"),
        "nix" => options(
            "-L -v --impure --offline --quiet --verbose",
            "--experimental-features --extra-experimental-features",
        )
        .verbs(&["develop", "shell"])
        .operands(Until("-c --command"))
        .partial(),
        _ => return None,
    })
}

/// These run a command with secrets in its environment.
fn secrets(name: &str) -> Option<Wrapper> {
    Some(match name {
        "doppler" => options(
            "--forward-signals --preserve-env --silent --watch",
            "-c -p -t --command --config --fallback --mount --project --scope --token",
        )
        .verbs(&["run"])
        .line("--command")
        .loads_secrets(),
        "op" | "infisical" | "railway" | "dotenvx" => options(
            "-o -q --overload --quiet --recursive --silent --strict --verbose --watch",
            "-c -e -f -p -s --account --command --env --env-file --environment --path --projectId \
             --service --token",
        )
        .verbs(&["run"])
        .line("-c --command")
        .loads_secrets(),
        "aws-vault" => options(
            "-n -s --debug --ec2-server --ecs-server --server",
            "-d -t --backend --duration --mfa-token --prompt --region",
        )
        .verbs(&["exec"])
        .operands(Count(1))
        .loads_secrets(),
        "chamber" => options("--pristine --strict --verbose", "-b -r --backend --retries")
            .verbs(&["exec"])
            .operands(Until("--"))
            .loads_secrets(),
        "dotenv" | "env-cmd" => options(
            "-o -x --debug --expand-envs --fallback --override --silent --use-shell --verbose",
            "-c -e -f -p -r -v --environments --file --rc-file",
        )
        .verbs(&["run", ""])
        .loads_secrets(),
        _ => return None,
    })
}

/// These run a command whenever files change.
fn watchers(name: &str) -> Option<Wrapper> {
    Some(match name {
        "nodemon" => options("", "-x --exec").operands(Until("")).line("-x --exec"),
        "entr" => options("-a -c -d -n -p -r -s -x -z", "").kind(Kind::Joined),
        "watchexec" => options(
            "-c -N -n -p -q -r -v --clear --notify --postpone --quiet --restart --verbose",
            "-d -E -e -f -i -o -s -W -w --debounce --env --exts --filter --ignore --on-busy-update \
             --shell --signal --stop-signal --stop-timeout --watch --workdir",
        )
        .kind(Kind::Joined)
        .directory("--workdir"),
        "cargo" => options(
            "-q -v --frozen --locked --offline --quiet --verbose",
            "-C -s -Z --color --config --shell",
        )
        .verbs(&["watch"])
        .operands(Until("--"))
        .line("-s --shell"),
        _ => return None,
    })
}

/// These run a command on another machine.
fn machines(name: &str) -> Option<Wrapper> {
    Some(match name {
        "heroku" => options("-x --exit-code", "-a -e -r -s --app --env --remote --size --type")
            .verbs(&["run"])
            .kind(Kind::Throwaway),
        "adb" => options("-a -d -e -n -T -x", "-H -L -P -s").verbs(&["shell", "exec-out"]).kind(Kind::Remote),
        "ddev" | "devcontainer" => options(
            "-q --quiet --raw",
            "-d -s --config --container-id --dir --id-label --remote-env --service --workspace-folder",
        )
        .verbs(&["exec"])
        .kind(Kind::Remote),
        "multipass" | "lxc" | "incus" | "limactl" => options(
            "-n -T -t",
            "-d --cwd --env --group --mode --project --shell --user --workdir --working-directory",
        )
        .verbs(&["exec", "shell"])
        .operands(Count(1))
        .kind(Kind::Remote),
        // These containers share the user's home.
        "distrobox" => options("", "").verbs(&["enter"]).operands(Until("-- -e --exec")).partial(),
        "toolbox" => options("", "-c -d -r --container --distro --release").verbs(&["run"]).partial(),
        _ => return None,
    })
}
