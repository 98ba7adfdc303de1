//! Reads from a program's arguments how it behaves, for the team guards and the ship gate.

use model::words::listed;
use model::{Changes, Conduct, Role};

use super::git::subcommands;
use crate::analyzer::Call;
use crate::options::Options;

/// These change no file but by a redirect or a flag, which is an effect of its own.
const READ_ONLY: &str = "echo printf pwd ls cat head tail wc grep rg sort uniq cut tr sed awk jq tee test [ true false \
    sleep date which command type env export set printenv whoami uname hostname dirname basename realpath stat \
    diff du df mktemp mkdir curl timeout time bash sh";
const READ_ONLY_IN_GIT: &str = "status log diff show fetch push remote rev-parse rev-list describe ls-files ls-remote branch tag config add";

pub fn of(call: &Call) -> Conduct {
    match call.name {
        "git" => git(call),
        "shutgate" => shutgate(call),
        name => Conduct {
            changes: if listed(READ_ONLY, name) { Changes::Nothing } else { Changes::Files },
            role: role(call),
        },
    }
}

fn role(call: &Call) -> Option<Role> {
    let options = call.options("");
    let operands = || options.operands.iter().map(|word| word.to_string()).collect();
    let says = |verb: &str| options.operands.contains(&verb);
    let follows = match call.name {
        "rm" => return Some(Role::Rm { operands: operands() }),
        "ln" => return Some(Role::Link { operands: operands() }),
        "sleep" => return seconds(options.operand(0)?).map(|seconds| Role::Sleep { seconds }),
        "timeout" | "gtimeout" => return time_limit(call.arguments),
        "wait" => return Some(Role::Join),
        "head" | "cat" | "echo" => return Some(Role::Print),
        "tail" if !options.has("-f -F --follow") => return Some(Role::Print),
        "tail" | "watch" => true,
        "journalctl" => options.has("-f --follow"),
        "docker" | "podman" | "kubectl" => says("logs") && options.has("-f --follow"),
        "gh" => options.has("--watch") || (says("run") && says("watch")),
        _ => false,
    };
    follows.then_some(Role::Follow)
}

fn git(call: &Call) -> Conduct {
    let readings = subcommands(call.arguments);
    let only_looks = |(verb, arguments): &(&str, &[String])| {
        listed(READ_ONLY_IN_GIT, verb) && !moves_a_name(verb, arguments)
    };
    let is_read_only = !readings.is_empty() && readings.iter().all(only_looks);
    let role = readings.iter().find_map(|(verb, arguments)| {
        match (*verb, &Options::new(arguments, "-b -B --reason").operands[..]) {
            ("rm", _) => Some(Role::QuietDelete),
            ("fetch" | "pull" | "push" | "clone" | "ls-remote", _)
            | ("submodule" | "remote", ["update", ..]) => Some(Role::GitNetwork),
            ("worktree", ["add", path, ..]) => Some(Role::AddWorktree { path: path.to_string() }),
            _ => None,
        }
    });
    Conduct { changes: if is_read_only { Changes::Nothing } else { Changes::Repository }, role }
}

/// Returns whether it can point a name at another commit, as `git branch -f` and `git fetch origin a:b` can.
fn moves_a_name(verb: &str, arguments: &[String]) -> bool {
    let options = Options::new(arguments, "");
    match verb {
        "branch" | "tag" => options.has("-f --force -M -C"),
        "fetch" => options.operands_from(1).iter().any(|refspec| refspec.contains(':')),
        _ => false,
    }
}

fn shutgate(call: &Call) -> Conduct {
    let (verb, arguments) = call.arguments.split_first().map_or(("", &[][..]), |(verb, rest)| (verb, rest));
    let role = match verb {
        "rm" => Some(Role::QuietDelete),
        "job" => Some(Role::Job),
        "within" => time_limit(arguments),
        _ => None,
    };
    let only_looks = listed("ship status log pass send within", verb);
    Conduct { changes: if only_looks { Changes::Nothing } else { Changes::Repository }, role }
}

fn time_limit(arguments: &[String]) -> Option<Role> {
    let duration = Options::leading(arguments, "-k --kill-after -s --signal --grace").rest.first()?;
    // To `timeout`, 0 means no limit.
    seconds(duration).filter(|seconds| *seconds > 0.0).map(|seconds| Role::TimeLimit { seconds })
}

/// Parses a duration such as `90` or `1.5h`.
fn seconds(duration: &str) -> Option<f64> {
    let units = [('s', 1.0), ('m', 60.0), ('h', 3600.0), ('d', 86400.0)];
    let scaled = units.iter().find_map(|&(unit, scale)| Some((duration.strip_suffix(unit)?, scale)));
    let (number, scale) = scaled.unwrap_or((duration, 1.0));
    Some(number.parse::<f64>().ok()? * scale)
}
