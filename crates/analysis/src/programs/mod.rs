//! What each program does: a row in `table` or `wrappers` where a row will do, and a module where not.

mod agents;
mod archives;
mod copying;
mod databases;
mod files;
mod filters;
pub mod find;
pub mod git;
pub mod http;
mod interpreters;
mod remote;
mod searching;
mod signals;
mod table;
mod tasks;
pub mod unknown;
mod values;
mod wrappers;
mod xargs;

pub use databases::{is_disposable, run_cypher, run_sql};
use model::{path, value};
pub use searching::search_by_name;
pub use values::formatted_time;
pub use wrappers::remotely;

use crate::analyzer::{Analyzer, Call, Origin};

/// Reports a program's effects, and returns what it would print.
type Reader = fn(&mut Analyzer, &Call) -> String;

/// Runs `program` with `call`'s arguments. `call.name` is set here.
pub fn run(analyzer: &mut Analyzer, program: &str, call: &Call) -> String {
    if path::name(program).contains(|c| value::is_hole(c) && c != value::FRESH) {
        return unresolved(analyzer, program, call);
    }
    let name = canonical(program);
    let call = &Call { name: &name, ..*call };
    let reader = reader(&name);
    let known = reader.is_some() || wrappers::knows(&name) || table::knows(&name);
    analyzer.blame(&name);
    let words: Vec<String> =
        std::iter::once(program.to_owned()).chain(call.arguments.iter().cloned()).collect();
    agents::handed_over(analyzer, &words, call);
    analyzer.as_program(words, known, |analyzer| follow(analyzer, program, reader, known, call))
}

fn follow(
    analyzer: &mut Analyzer,
    program: &str,
    reader: Option<Reader>,
    known: bool,
    call: &Call,
) -> String {
    let in_bin = path::parent(program)
        .is_some_and(|directory| matches!(path::name(directory), "bin" | ".bin" | "sbin"));
    if program.contains('/')
        && !(known && in_bin)
        && let Some(output) = interpreters::executable(analyzer, program, call)
    {
        return output;
    }
    if let Some(output) = wrappers::unwrap(analyzer, call) {
        return output;
    }
    let listed = table::apply(analyzer, call);
    match (reader, listed) {
        (Some(reader), listed) => reader(analyzer, call) + &listed.unwrap_or_default(),
        (None, Some(output)) => {
            name_arguments(analyzer, call);
            output
        }
        (None, None) if known => {
            let output = name_arguments(analyzer, call);
            unknown::setup_output(analyzer, call).unwrap_or(output)
        }
        (None, None) => unknown::run(analyzer, call),
    }
}

/// A program's name as the tables know it: `/usr/bin/python3.12` is `python`.
fn canonical(program: &str) -> String {
    // zsh expands `=rm` to the path of `rm`, and macOS finds `RM`.
    let name = path::name(program).trim_start_matches('=').to_ascii_lowercase();
    let name = name.strip_suffix(".exe").unwrap_or(&name);
    match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        stem @ ("python" | "pypy" | "pip" | "perl" | "ruby" | "php") => stem.into(),
        _ if name.starts_with("mkfs.") || name.starts_with("newfs_") => "mkfs".into(),
        _ => name.into(),
    }
}

/// A command whose name is a file's text or one of several is followed. Any other cannot be.
fn unresolved(analyzer: &mut Analyzer, program: &str, call: &Call) -> String {
    analyzer.blame("this command");
    if let Some(origin @ (Origin::Contents(_) | Origin::List(_) | Origin::Found(..))) =
        analyzer.sole_origin(program)
    {
        let lines = analyzer.spread(program);
        if lines != [program] {
            let arguments: Vec<String> = call.arguments.iter().map(|word| value::quote(word)).collect();
            let text =
                lines.iter().map(|line| format!("{line} {}\n", arguments.join(" "))).collect::<String>();
            let file = if let Origin::Contents(file) = origin { Some(file.into()) } else { None };
            return analyzer.within(file, |analyzer| analyzer.shell(&text, call));
        }
    }
    analyzer.unseen(program);
    name_arguments(analyzer, call)
}

/// A program that is known to do no harm of its own may still be pointed at a path.
fn name_arguments(analyzer: &mut Analyzer, call: &Call) -> String {
    for word in call.arguments.iter().filter(|word| !word.contains([' ', '\n']) || word.starts_with('/')) {
        analyzer.name(word.rsplit_once('=').map_or(word.as_str(), |(_, path)| path));
    }
    analyzer.reworking(call.arguments, call.stdin)
}

fn inert(_: &mut Analyzer, _: &Call) -> String {
    value::unknown()
}

fn reader(name: &str) -> Option<Reader> {
    Some(match name {
        "echo" | "print" => values::echo,
        "printf" => values::printf,
        "pwd" | "dirname" | "basename" | "realpath" | "readlink" => values::path_part,
        "mktemp" => values::mktemp,
        "which" | "command" | "type" => values::which,
        "env" | "printenv" | "export" | "declare" | "typeset" | "set" => values::environment,
        "date" | "whoami" | "id" | "uname" | "nproc" | "hostname" | "seq" | "uuidgen" | "yes" | "jobs"
        | "expr" => values::simple,
        "ps" => signals::ps,
        "sleep" | "wait" | "disown" | "man" | "help" | "true" | "false" | "shopt" | "umask" | "ulimit"
        | "hash" | "local" | "readonly" | "clear" | "tput" | "history" | "say" => inert,

        "cat" | "head" | "tail" | "less" | "more" | "bat" | "batcat" | "view" | "tac" | "nl" | "sort"
        | "uniq" | "shuf" | "strings" | "xxd" | "od" | "hexdump" | "base64" | "base32" | "tr" | "cut"
        | "column" | "fold" | "fmt" | "rev" | "paste" | "diff" | "sdiff" | "comm" | "join" | "expand"
        | "iconv" | "zcat" | "envsubst" | "pr" => filters::filter,
        "wc" | "cmp" | "md5sum" | "md5" | "sha1sum" | "sha256sum" | "sha512sum" | "shasum" | "cksum" => {
            filters::digest
        }
        "sed" | "gsed" => filters::sed,
        "awk" | "gawk" | "mawk" => filters::awk,
        "jq" | "yq" => filters::jq,
        "grep" | "egrep" | "fgrep" | "zgrep" | "rg" | "ag" | "ack" => searching::grep,
        "ls" => searching::ls,
        "du" | "stat" => searching::sizes,
        "patch" => git::patch,
        "find" | "gfind" => find::find,
        "fd" | "fdfind" => find::fd,
        "xargs" => xargs::xargs,
        "parallel" => xargs::parallel,

        "rm" | "grm" | "unlink" | "srm" | "shred" | "trash" | "trash-put" | "rimraf" | "del-cli" | "wipe"
        | "gio" => files::remove,
        "cmake" => files::cmake,
        "mkdir" | "touch" => files::create,
        "tee" | "sponge" => files::tee,
        "dd" => files::dd,
        "truncate" => files::truncate,
        "chmod" | "chown" | "chgrp" | "chattr" | "chflags" | "setfacl" => files::change_mode,
        "ssh-keygen" | "openssl" | "gpg" | "age" => files::key_tool,
        "cp" | "mv" | "install" | "ditto" => copying::copy,
        "ln" => copying::link,
        "rsync" | "scp" | "rclone" => copying::sync,
        "tar" | "gtar" | "bsdtar" => archives::tar,
        "unzip" => archives::unzip,
        "zip" | "7z" => archives::zip,
        "gzip" | "gunzip" | "bzip2" | "xz" | "zstd" => archives::compress,

        "git" | "hub" => git::run,
        "git-filter-repo" | "bfg" => git::rewrite_history,
        "kill" => signals::kill,
        "pkill" | "killall" | "pgrep" | "pidof" => signals::by_name,
        "lsof" | "fuser" | "kill-port" | "fkill" => signals::by_port,
        "taskkill" => signals::taskkill,

        "curl" => http::curl,
        "wget" => http::wget,
        "http" | "https" | "xh" => http::httpie,
        "gh" | "glab" => http::forge,
        "nc" | "ncat" | "netcat" | "socat" | "telnet" => remote::socket,
        "mail" | "mailx" | "sendmail" | "mutt" | "msmtp" => remote::mail,
        "dig" | "nslookup" | "host" | "ping" => remote::lookup,
        "ssh" | "autossh" | "sftp" | "ftp" => remote::ssh,
        "docker" | "podman" | "nerdctl" | "docker-compose" | "podman-compose" | "kubectl" | "oc" => {
            remote::container
        }

        "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" | "fish" | "su" | "runuser" => interpreters::shell,
        "python" | "pypy" | "py" | "ipython" => interpreters::python,
        "node" | "nodejs" | "tsx" | "ts-node" | "deno" | "zx" | "perl" | "ruby" | "php" | "pwsh"
        | "powershell" | "osascript" => interpreters::other,
        "cmd" => interpreters::cmd,
        "rails" | "manage.py" | "django-admin" | "artisan" | "flask" => databases::console,
        "psql" | "mysql" | "mariadb" | "sqlite3" | "sqlite" | "duckdb" | "clickhouse"
        | "clickhouse-client" | "sqlcmd" | "cqlsh" | "pgcli" | "mycli" | "usql" | "snowsql" | "cockroach" => {
            databases::sql_client
        }
        "redis-cli" | "valkey-cli" => databases::redis,
        "cypher-shell" => databases::cypher,
        "mongosh" | "mongo" => databases::mongo,

        "npm" | "pnpm" | "yarn" | "bun" => tasks::packages::run,
        "turbo" | "lerna" | "npm-run-all" | "run-s" | "run-p" => tasks::packages::several,
        "make" | "gmake" => tasks::make::run,
        "just" => tasks::just::run,
        "tmux" | "screen" | "concurrently" | "watch" | "at" => wrappers::later,
        "shutgate" => agents::shutgate,
        "shutgate-hook" => agents::hook,
        "claude" | "codex" | "gemini" | "copilot" | "opencode" | "cursor-agent" => agents::host,

        // These take names of tests, targets and packages, in which a word such as `delete` means nothing.
        "pytest" | "jest" | "vitest" | "mocha" | "playwright" | "tox" | "nox" | "rspec" | "phpunit"
        | "ctest" | "tsc" | "eslint" | "prettier" | "biome" | "ruff" | "black" | "mypy" | "pylint"
        | "flake8" | "gofmt" | "rustfmt" | "golangci-lint" | "rustc" | "gcc" | "cc" | "g++" | "clang"
        | "ninja" | "javac" | "shellcheck" | "file" | "df" | "tree" | "rmdir" | "test" | "[" | "vim"
        | "vi" | "nano" | "code" | "open" | "split" | "journalctl" | "apropos" | "whereis" | "tldr" => {
            name_arguments
        }
        _ => return None,
    })
}
