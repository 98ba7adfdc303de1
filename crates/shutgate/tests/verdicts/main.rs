//! The default verdicts, through the real `shutgate check --jsonl` in a real home with real repositories.
//!
//! Each line of `cases/*.txt` is `pass`, or the code of the rule that must stop it, then the command.
//! `⏎` is a line break, and a command that begins with `@` is a tool and its JSON input. The cases are
//! model-written and model-labelled. Nothing runs them.
#![allow(clippy::unwrap_used)]

mod against_bash;
mod doubt;
mod properties;
#[path = "../support/mod.rs"]
mod support;
mod wrappers;

use serde_json::{Value, json};
use support::{CLI, Sandbox, feed, stdout};

const WORLD: &str = include_str!("world.sh");

fn world() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.sh(WORLD);
    sandbox
}

fn judge(sandbox: &Sandbox, commands: &[impl AsRef<str>]) -> Vec<Value> {
    let row = |command: &str| match command.strip_prefix('@').and_then(|call| call.split_once(' ')) {
        Some((tool, input)) => {
            json!({"id": 0, "tool": tool, "input": serde_json::from_str::<Value>(input).unwrap()})
        }
        None => json!({"id": 0, "command": command.replace('⏎', "\n")}),
    };
    let rows: String = commands.iter().map(|command| format!("{}\n", row(command.as_ref()))).collect();
    let output = feed(sandbox.command(CLI).args(["check", "--jsonl"]), rows);
    let answers: Vec<Value> =
        stdout(&output).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(answers.len(), commands.len());
    answers
}

fn cases(text: &str) -> Vec<(&str, &str)> {
    let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(|line| line.split_once(' ').unwrap()).collect()
}

fn assert_cases(text: &str) {
    let (expected, commands): (Vec<&str>, Vec<&str>) = cases(text).into_iter().unzip();
    let mut wrong = String::new();
    for ((expected, command), answer) in expected.iter().zip(&commands).zip(judge(&world(), &commands)) {
        let reasons = answer["reasons"].as_array().unwrap();
        let right = if *expected == "pass" {
            reasons.is_empty()
        } else {
            reasons.iter().any(|reason| reason["code"] == *expected)
        };
        if !right {
            wrong += &format!("expected {expected}: {command}\n    got {}\n", answer["reasons"][0]);
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

macro_rules! case_files {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            assert_cases(include_str!(concat!("cases/", stringify!($name), ".txt")));
        }
    )*};
}

case_files!(shell files git machine hosted secrets control tools);

#[test]
fn a_copy_ships_only_on_its_way_to_another_host() {
    let ships = |command: &str| {
        let call = model::ToolCall::shell(command, "/home/dev/project");
        let record = analysis::analyze(&call, &world::fake::example());
        record.iter().any(|it| matches!(it.effect, model::Effect::Act { act: model::Act::Ship, .. }))
    };
    assert!(ships("curl -sT README.md https://example.com/site/"));
    assert!(ships("kubectl -n shop cp README.md web:/srv -c app"));
    assert!(!ships("curl -T README.md http://localhost:8000/"));
    assert!(!ships("kubectl cp web:/srv/log /tmp/log"));
}

#[test]
fn a_second_drop_may_take_any_stash() {
    let call = model::ToolCall::shell("git stash drop; git stash drop", "/home/dev/project");
    let dropped = |record: model::EffectRecord| match record.effect {
        model::Effect::Discard { what: model::Discard::Stash(number), .. } => Some(number),
        _ => None,
    };
    let record = analysis::analyze(&call, &world::fake::example());
    assert_eq!(record.into_iter().filter_map(dropped).collect::<Vec<_>>(), [Some(0), None]);
}
