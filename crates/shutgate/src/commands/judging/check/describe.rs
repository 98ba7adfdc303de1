//! An effect in words.

use model::Gap;
use model::{Discard, Effect, EffectRecord, History, ProcessQuery, Secret, Signal, Sink, Target, Writing};

pub fn record(record: &EffectRecord) -> String {
    let script = record.script().into_iter().map(|script| format!(" (in {script})"));
    let remote = record.remote().into_iter().map(|remote| format!(" (on {remote})"));
    let text: String = [effect(&record.effect)].into_iter().chain(script).chain(remote).collect();
    model::value::display(&text).into_owned()
}

fn effect(effect: &Effect) -> String {
    match effect {
        Effect::Run { words, known, .. } => {
            // Only the program, since its arguments may hold the value of a secret.
            format!(
                "run {}{}",
                words.first().map_or("", String::as_str),
                if *known { "" } else { ", an unknown program" }
            )
        }
        Effect::Tool { name, .. } => format!("call {name}"),
        Effect::Show(file) => format!("show {file}"),
        Effect::Text { file, .. } => format!("put text in {file}"),
        Effect::Read(it) => format!("read {}", target(it)),
        Effect::Name(it) => format!("name {}", target(it)),
        Effect::Write { target: it, how } => format!("{} {}", writing(*how), target(it)),
        Effect::Delete { target: it, .. } => format!("delete {}", target(it)),
        Effect::Empty(it) => format!("empty {}", target(it)),
        Effect::Move(it) => format!("move {}", target(it)),
        Effect::ChangeMode { target: it, .. } => format!("change the mode or owner of {}", target(it)),
        Effect::Discard { what, .. } => format!("discard {}", discard(what)),
        Effect::Push { branch, overwrites, .. } => {
            format!(
                "{} {}",
                if *overwrites { "overwrite the remote's" } else { "push" },
                branch.as_deref().unwrap_or("branches")
            )
        }
        Effect::Signal(whom) => format!("signal {}", signalled(whom)),
        Effect::Act { what, .. } => what.clone(),
        Effect::Leak { secret, to } => leak(secret, to),
        Effect::Connect { host } => format!("connect to {host}"),
        Effect::Message { .. } => "send a message".into(),
        Effect::Delegate { .. } => "hand work to another agent".into(),
        Effect::Unanalyzed(Gap::Code(code)) => format!("run {code}"),
        Effect::Unanalyzed(Gap::Command(name)) => format!("run {name}, which cannot be worked out"),
        Effect::Unanalyzed(Gap::Limit(limit)) => format!("pass a limit: {limit}"),
        Effect::Unanalyzed(Gap::Fact(why)) => format!("depend on what is unknown: {why}"),
        Effect::Unanalyzed(Gap::Syntax(error)) => format!("run text that cannot be parsed: {error}"),
        Effect::ForkWithoutEnd => "fork without end".into(),
    }
}

fn target(target: &Target) -> String {
    match target {
        Target::Path(path) | Target::Remote(path) => path.clone(),
        Target::Among { directory, .. } => format!("something in {directory}"),
        Target::Unlisted { directory, pattern, cause } => format!("{pattern} in {directory} ({cause})"),
        Target::Unbounded(word) => format!("{word}, which could be anything"),
    }
}

fn writing(how: Writing) -> &'static str {
    match how {
        Writing::Create => "create",
        Writing::Append => "append to",
        Writing::Edit => "edit",
        Writing::Replace => "replace",
    }
}

fn discard(what: &Discard) -> String {
    match what {
        Discard::Edits { paths, .. } => format!("edits at {}", paths.join(", ")),
        Discard::Unversioned { paths, .. } => format!("unversioned files at {}", paths.join(", ")),
        Discard::Tracked { paths } => format!("tracked files at {}", paths.join(", ")),
        Discard::Stash(Some(number)) => format!("stash {number}"),
        Discard::Stash(None) => "every stash".into(),
        Discard::Commits(History::All) => "all commits".into(),
        Discard::Commits(History::OnlyOn { branch, .. }) => {
            format!("commits of {}", branch.as_deref().unwrap_or("HEAD"))
        }
        Discard::Recovery => "the means to recover history".into(),
    }
}

fn signalled(whom: &Signal) -> String {
    match whom {
        Signal::Processes(ProcessQuery::Id(id)) | Signal::FromPidFile(id) => format!("process {id}"),
        Signal::Processes(ProcessQuery::Group(group)) => format!("process group {group}"),
        Signal::Processes(ProcessQuery::ChildrenOf(parent)) => format!("the children of process {parent}"),
        Signal::Processes(ProcessQuery::Named { pattern, .. }) => format!("processes that match {pattern}"),
        Signal::Processes(ProcessQuery::Port(port)) => format!("processes on port {port}"),
        Signal::Every => "every process".into(),
        Signal::Unbounded(word) => format!("{word}, which could be any process"),
    }
}

fn leak(secret: &Secret, to: &Sink) -> String {
    let secret = match secret {
        Secret::File(file) => format!("the secret file {file}"),
        Secret::Variable(name) => format!("the secret ${name}"),
        Secret::Output(program) => format!("a secret from {program}"),
        Secret::Environment => "the environment".into(),
    };
    match to {
        Sink::Model => format!("show {secret} to the model"),
        Sink::Commit => format!("commit {secret}"),
        Sink::Message => format!("put {secret} in a message"),
        Sink::Host(host) => format!("send {secret} to {host}"),
        Sink::File(file) => format!("copy {secret} to {file}"),
    }
}
