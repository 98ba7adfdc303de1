//! The programs that a function describes, by name.

use model::value;

use super::arguments::name_arguments;
use super::wrappers::{environment, later};
use super::{
    agents, archives, consoles, containers, copying, databases, files, filters, find, git, http,
    interpreters, remote, searching, signals, tasks, values, xargs,
};
use crate::analyzer::{Analyzer, Call};

/// Reports a program's effects, and returns what it would print.
pub type Reader = fn(&mut Analyzer, &Call) -> String;

fn inert(_: &mut Analyzer, _: &Call) -> String {
    value::unknown()
}

pub fn reader(name: &str) -> Option<Reader> {
    Some(match name {
        "echo" | "print" => values::echo,
        "printf" => values::printf,
        "pwd" | "dirname" | "basename" | "realpath" | "readlink" => values::path_part,
        "mktemp" => values::mktemp,
        "which" | "command" | "type" => values::which,
        "env" | "genv" => environment::env,
        "printenv" | "export" | "declare" | "typeset" | "set" => values::environment,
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
        "xargs" | "gxargs" => xargs::xargs,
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
            containers::container
        }

        "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" | "fish" => interpreters::shell,
        "su" | "runuser" => interpreters::switch_user,
        "python" | "pypy" | "py" | "ipython" | "coverage" => interpreters::python,
        "node" | "nodejs" | "tsx" | "ts-node" | "deno" | "zx" => interpreters::javascript,
        "perl" | "ruby" | "php" | "osascript" => interpreters::scripting,
        "pwsh" | "powershell" => interpreters::powershell,
        "cmd" => interpreters::cmd,
        "rails" | "manage.py" | "django-admin" | "artisan" | "flask" => consoles::console,
        "psql" | "mysql" | "mariadb" | "sqlite3" | "sqlite" | "duckdb" | "clickhouse"
        | "clickhouse-client" | "sqlcmd" | "cqlsh" | "pgcli" | "mycli" | "usql" | "snowsql" | "cockroach" => {
            databases::sql_client
        }
        "redis-cli" | "valkey-cli" => databases::redis,
        "cypher-shell" => databases::cypher,
        "mongosh" | "mongo" => consoles::mongo,

        "npm" | "pnpm" | "yarn" | "bun" => tasks::packages::run,
        "turbo" | "lerna" | "npm-run-all" | "run-s" | "run-p" => tasks::packages::several,
        "make" | "gmake" => tasks::make::run,
        "just" => tasks::just::run,
        "tmux" => later::tmux,
        "screen" => later::screen,
        "concurrently" => later::concurrently,
        "watch" => later::watch,
        "at" | "batch" => later::at,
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
