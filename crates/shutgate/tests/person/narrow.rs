//! What a person reads fits 80 columns, which is what a terminal of unknown size is taken to have.

use crate::calls::*;
use crate::support::{Sandbox, stdout};
use crate::terminal::Terminal;

fn shown(sandbox: &Sandbox, args: &[&str]) -> String {
    let (_, shown) = Terminal::run(sandbox, args).finish();
    assert!(shown.lines().all(|line| line.chars().count() <= 80), "{shown}");
    shown
}

#[test]
fn a_long_call_is_folded_for_a_person_and_whole_in_a_pipe() {
    let sandbox = with_work();
    let call = format!("{RESET} # {}{}[work.discard] is all", "x".repeat(200), " ".repeat(90));
    refused(&sandbox.propose(&call), "needs approval");
    let sheet = shown(&sandbox, &["approve", "--list"]);
    let parts = sheet.lines().filter_map(|line| line.strip_prefix("  | ").or(line.strip_prefix("  : ")));
    assert_eq!(parts.collect::<String>(), call);
    assert!(shown(&sandbox, &["log"]).contains("…  [work.discard]"));
    assert!(shown(&sandbox, &["log", "--why"]).contains("is all"));
    for args in [&["approve", "--list"][..], &["log"], &["log", "--why"]] {
        assert!(stdout(&sandbox.cli(args)).contains(&call), "{args:?}");
    }
}

#[test]
fn a_table_loses_no_word() {
    let sandbox = Sandbox::new();
    let words = [&["job", "start", "--", "true"], &["word"; 40][..]].concat();
    assert!(sandbox.cli(&words).status.success());
    assert_eq!(shown(&sandbox, &["job", "list"]).matches("word").count(), 40);
    assert!(shown(&sandbox, &["keeper", "status"]).contains("down"));
}

#[test]
fn a_no_stays_in_the_exit_code_when_the_reader_has_left() {
    let sandbox = Sandbox::new();
    sandbox.put(".shutgate/audit/current.jsonl", "noise\n");
    sandbox.put(".claude/settings.json", "{");
    for line in ["keeper status", "keeper status --json", "audit verify --json", "setup --host claude"] {
        let (_, writer) = std::io::pipe().unwrap();
        let mut command = sandbox.command(crate::support::CLI);
        assert_eq!(
            command.args(line.split(' ')).stdout(writer).output().unwrap().status.code(),
            Some(1),
            "{line}"
        );
    }
}
