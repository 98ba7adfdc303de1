//! Programs whose job is to run another command.

use model::secrets::is_secret_file;
use model::value;
use model::words::listed;

pub use super::hosts::remotely;
use crate::analyzer::{Analyzer, Call};
use crate::options::Options;

struct Wrapper {
    /// The subcommands that make it a wrapper, any one of them. Empty where it always is one.
    verbs: &'static str,
    /// Its own flags that take a value.
    valued: &'static str,
    /// Its own operands, which stand before the command.
    operands: usize,
    /// Its flags whose value is a line for a shell.
    line: &'static str,
    /// Its flags whose value is the working directory.
    directory: &'static str,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plain,
    /// Runs a package, whose name may carry a scope and a version.
    Package,
    /// Takes any number of operands of its own before `--`.
    Dashes,
    /// Like `Dashes`, and puts secrets in the environment.
    Secrets,
    /// Runs it on a machine that is made for this one command.
    Throwaway,
    /// Runs it on another host, or in a container or a device.
    Remote,
}

fn wrapper(name: &str) -> Option<Wrapper> {
    let plain = |valued, operands| Wrapper {
        verbs: "",
        valued,
        operands,
        line: "",
        directory: "",
        kind: Kind::Plain,
    };
    let verb = |verbs, valued, kind| Wrapper { verbs, kind, ..plain(valued, 0) };
    Some(match name {
        "sudo" | "doas" | "pkexec" => {
            Wrapper { directory: "-D --chdir", ..plain("-u --user -g -p -C -h -D --chdir -r -t -U", 0) }
        }
        "timeout" | "gtimeout" => plain("-s --signal -k --kill-after", 1),
        "nice" | "ionice" | "stdbuf" => plain("-n -c -i -o -e --adjustment", 0),
        "nohup" | "setsid" | "builtin" | "noglob" | "nocorrect" | "chronic" | "unbuffer" | "busybox"
        | "arch" | "cross-env" | "corepack" | "winpty" | "torsocks" | "proxychains" | "shx" | "fakeroot"
        | "systemd-run" | "unshare" => plain("", 0),
        "exec" => plain("-a", 0),
        "time" => plain("-f --format -o --output", 0),
        "caffeinate" => plain("-t -w", 0),
        "xvfb-run" => plain("-e -f -n -p -s -w --server-args --server-num", 0),
        "strace" | "ltrace" => plain("-e -o -p -s", 0),
        "valgrind" => plain("", 0),
        "sshpass" => plain("-d -f -p -P", 0),
        "taskset" | "chrt" | "repeat" | "gosu" | "faketime" => plain("", 1),
        "flock" | "script" => Wrapper { line: "-c --command", ..plain("-w --timeout -E -c --command", 1) },
        "nix-shell" => Wrapper { line: "--run --command", ..plain("--run --command", usize::MAX) },
        "nodemon" => Wrapper { line: "-x --exec", ..plain("-x --exec", usize::MAX) },
        "npx" | "bunx" | "pnpx" | "uvx" => Wrapper {
            line: "-c --call",
            kind: Kind::Package,
            ..plain("-p --package -c --call --from --with -w --workspace --prefix", 0)
        },
        "uv" => Wrapper {
            directory: "--directory",
            ..verb(
                "run",
                "--with --python -p --project --directory --extra --group --package --env-file --with-requirements",
                Kind::Plain,
            )
        },
        "pipx" => verb("run", "--spec", Kind::Package),
        "poetry" | "pipenv" | "pdm" | "hatch" | "rye" | "pixi" | "conda" | "mamba" | "micromamba" => {
            verb("run", "-n --name -p --prefix -C -e", Kind::Plain)
        }
        "bundle" | "asdf" | "pyenv" | "rbenv" | "composer" | "stack" | "opam" | "fnm" => {
            verb("exec", "", Kind::Plain)
        }
        "rustup" | "direnv" => Wrapper { operands: 1, ..verb("run exec", "", Kind::Plain) },
        "mise" | "rtx" => Wrapper { line: "-c --command", ..verb("exec x", "-C -c --command", Kind::Dashes) },
        "doppler" | "op" | "infisical" | "railway" | "aws-vault" | "chamber" | "dotenvx" => Wrapper {
            line: "--command",
            ..verb("run exec", "--command -p -c -f --env-file -s -e", Kind::Secrets)
        },
        "dotenv" | "env-cmd" => Wrapper { kind: Kind::Secrets, ..plain("-e -f -v", 0) },
        "heroku" => verb("run", "-a --app -r", Kind::Throwaway),
        "adb" => verb("shell", "-s -t", Kind::Remote),
        "ddev" | "devcontainer" => verb("exec", "-s -d --workspace-folder --config", Kind::Remote),
        "multipass" | "lxc" | "incus" | "limactl" => {
            Wrapper { operands: 1, ..verb("exec shell", "", Kind::Remote) }
        }
        "chroot" => Wrapper { kind: Kind::Remote, ..plain("", 1) },
        "nsenter" => Wrapper { kind: Kind::Remote, ..plain("-t --target", 0) },
        "sail" | "lando" | "symfony" | "herd" => plain("", 0),
        _ => return None,
    })
}

pub fn knows(name: &str) -> bool {
    wrapper(name).is_some()
}

/// Runs the wrapped command. `None` where this is no wrapper, or not used as one.
pub fn unwrap(analyzer: &mut Analyzer, call: &Call) -> Option<String> {
    let wrapper = wrapper(call.name)?;
    let mut options = Options::leading(call.arguments, wrapper.valued);
    let mut directory = options.attached(wrapper.directory);
    if listed("dotenv dotenvx", call.name)
        && (options.has("-p") || options.rest.first().is_some_and(|verb| listed("list get", verb)))
    {
        return Some(analyzer.contents(options.value("-f --file").unwrap_or(".env")));
    }
    if !wrapper.verbs.is_empty() {
        let (_, rest) = options.rest.split_first().filter(|(verb, _)| listed(wrapper.verbs, verb))?;
        options = Options::leading(rest, wrapper.valued);
        directory = directory.or(options.attached(wrapper.directory));
    }
    let after = Options::leading(options.rest.get(wrapper.operands..).unwrap_or_default(), wrapper.valued);
    let own =
        if wrapper.operands == usize::MAX { call.options(wrapper.valued) } else { Options::leading(&[], "") };
    let line = [&options, &after, &own].iter().find_map(|options| options.attached(wrapper.line));
    let mut command = after.rest.to_vec();
    analyzer.loaded_secrets |=
        wrapper.kind == Kind::Secrets || options.values("--env-file").any(is_secret_file);
    match (wrapper.kind, command.first_mut()) {
        (Kind::Package, Some(package)) => *package = package_program(package).into(),
        (Kind::Dashes | Kind::Secrets, _) if options.before_dashes.is_none() => {
            command.drain(..command.iter().position(|word| word == "--").map_or(0, |dashes| dashes + 1));
        }
        (Kind::Remote | Kind::Throwaway, _) => {
            let line = if let [line] = &command[..] { line.clone() } else { value::line(&command) };
            return Some(remotely(analyzer, &line, wrapper.kind == Kind::Throwaway, call));
        }
        _ => {}
    }
    if call.name == "uv" && command.first().is_some_and(|first| first.ends_with(".py") || first == "-") {
        command.insert(0, "python".into());
    }
    if matches!(call.name, "sudo" | "doas") && command.is_empty() && options.has("-s -i") {
        command.push("sh".into());
    }
    Some(analyzer.in_directory(directory, |analyzer| match line {
        Some(line) => analyzer.shell(line, call),
        None => with_settings(analyzer, &command, call),
    }))
}

/// The program that a package such as `@scope/name@1.2` installs.
pub fn package_program(package: &str) -> &str {
    let name = package.get(1..).and_then(|rest| rest.find('@')).map_or(package, |at| &package[..=at]);
    match name {
        "@anthropic-ai/claude-code" => "claude",
        "@google/gemini-cli" => "gemini",
        "opencode-ai" => "opencode",
        "firebase-tools" => "firebase",
        "aws-cdk" => "cdk",
        _ if name.starts_with('@') => {
            name.trim_start_matches('@').trim_end_matches("/cli").rsplit('/').next().unwrap_or(name)
        }
        _ => name.strip_suffix("-cli").filter(|stem| super::table::knows(stem)).unwrap_or(name),
    }
}

/// Runs a command that may begin with `NAME=value` words.
pub fn with_settings(analyzer: &mut Analyzer, words: &[String], call: &Call) -> String {
    let mut variables = call.variables.clone();
    let settings = words.iter().map_while(|word| word.split_once('=').filter(|(name, _)| !name.is_empty()));
    let count = settings.map(|(name, text)| variables.export(name, text)).count();
    let command = &words[count..];
    // `env $(cat .env) program`: the settings are unknown, but the program is not.
    let loaded = command.first().is_some_and(|first| analyzer.secrets_in(first).next().is_some());
    analyzer.loaded_secrets |= loaded;
    analyzer.execute(&command[usize::from(loaded)..], &Call { variables: &variables, ..*call })
}

/// Programs that hand lines to a shell somewhere else: in a pane, on a timer, side by side.
pub fn later(analyzer: &mut Analyzer, call: &Call) -> String {
    let lines = match call.name {
        "watch" => vec![Options::leading(call.arguments, "-n --interval").rest.join(" ")],
        "screen" => return analyzer.execute(Options::leading(call.arguments, "-S -c -p -X").rest, call),
        "at" => vec![call.stdin.into()],
        "concurrently" => {
            let options = call.options("-n --names -c --prefix-colors -p --prefix -s --success");
            options
                .operands
                .iter()
                .map(|line| {
                    line.strip_prefix("npm:").map_or(line.to_string(), |name| format!("npm run {name}"))
                })
                .collect()
        }
        _ => call.arguments.split(|word| word == ";").filter_map(tmux_line).collect(),
    };
    value::opaque_tainted(&lines.iter().map(|line| analyzer.shell(line, call)).collect::<String>())
}

fn tmux_line(words: &[String]) -> Option<String> {
    let (verb, rest) = Options::leading(words, "-L -S -f").rest.split_first()?;
    let rest = Options::leading(rest, "-s -t -n -c -x -y -e -F").rest;
    match verb.as_str() {
        "new" | "new-session" | "neww" | "new-window" | "splitw" | "split-window" | "run" | "run-shell" => {
            match rest {
                [line] => Some(line.clone()),
                words => Some(value::line(words)),
            }
        }
        // Keys may be meant for any program, so only what reads as a command is taken for one.
        "send" | "send-keys" => {
            let keys: String =
                rest.iter().map(|key| if listed("Enter C-m", key) { "\n" } else { key }).collect();
            shell::parse(&keys).is_ok().then_some(keys)
        }
        _ => None,
    }
}
