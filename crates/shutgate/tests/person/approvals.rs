use std::process::Child;

use serde_json::json;

use crate::calls::*;
use crate::support::{Sandbox, stderr, stdout};
use crate::terminal::Terminal;

const PROMPT: &str = "Allow?";

fn watch(sandbox: &Sandbox) -> Terminal {
    let mut terminal = Terminal::run(sandbox, &["approve", "--watch"]);
    terminal.wait_for("Watching");
    terminal
}

fn hold(sandbox: &Sandbox, command: &str) -> Child {
    start(&mut sandbox.hook("claude"), &bash(sandbox, command))
}

/// Has the call refused with nobody to ask, and returns the id of its request.
fn request(sandbox: &Sandbox, command: &str) -> String {
    refused(&sandbox.propose(command), "Nobody could be asked").rsplit(' ').next().unwrap().into()
}

#[test]
fn a_watcher_sees_the_call_and_its_losses_and_allows_it_once() {
    let sandbox = with_work();
    let mut terminal = watch(&sandbox);
    let hook = hold(&sandbox, RESET);
    let shown = terminal.wait_for(PROMPT);
    for part in ["| git reset --hard", "[work.discard]", "Would be lost:", "- README.md", "is waiting"] {
        assert!(shown.contains(part), "{part} in {shown}");
    }
    // Others are not held up, and Enter alone is no answer.
    passes(&sandbox.propose("ls"));
    terminal.enter("");
    terminal.wait_for(PROMPT);
    terminal.enter("y");
    passes(&end(hook));
    assert_eq!(last_record(&sandbox)["details"]["channel"], "terminal");

    let hook = hold(&sandbox, RESET);
    terminal.wait_for(PROMPT);
    terminal.enter("n");
    refused(&end(hook), "The owner said no");
    assert_eq!(history(&sandbox), ["passed", "approved", "denied"]);
    assert!(stdout(&sandbox.cli(&["approve", "--list"])).contains("No call needs approval"));
}

#[test]
fn another_terminal_can_answer_a_held_call() {
    let sandbox = with_work();
    let mut terminal = watch(&sandbox);
    let hook = hold(&sandbox, RESET);
    terminal.wait_for(PROMPT);
    Terminal::run(&sandbox, &["approve", &wait_for_request(&sandbox).id]).succeeds();
    passes(&end(hook));
    terminal.wait_for("answered elsewhere");

    let hook = hold(&sandbox, RESET);
    assert!(sandbox.cli(&["deny", &wait_for_request(&sandbox).id]).status.success());
    refused(&end(hook), "shutgate: denied");
}

#[cfg(feature = "test-switches")]
#[test]
fn silence_is_a_timeout_and_the_request_stays() {
    let sandbox = with_work();
    let _terminal = watch(&sandbox);
    let hook = start(sandbox.hook("claude").env("SHUTGATE_TEST_HOLD_MS", "300"), &bash(&sandbox, RESET));
    refused(&end(hook), "Nobody answered");
    assert_eq!(history(&sandbox), ["timeout"]);
    assert!(stdout(&sandbox.cli(&["approve", "--list"])).contains(RESET));
}

#[cfg(feature = "test-switches")]
#[test]
fn the_deadline_does_not_run_while_a_person_thinks() {
    let sandbox = with_work();
    let _terminal = watch(&sandbox);
    let mut hook = sandbox.hook("claude");
    hook.env("SHUTGATE_TEST_DEADLINE_MS", "2000").env("SHUTGATE_TEST_HOLD_MS", "2500");
    refused(&end(start(&mut hook, &bash(&sandbox, RESET))), "Nobody answered");
}

#[test]
fn a_watcher_that_dies_leaves_no_agent_waiting() {
    let sandbox = with_work();
    let mut terminal = watch(&sandbox);
    let hook = hold(&sandbox, RESET);
    terminal.wait_for(PROMPT);
    drop(terminal);
    refused(&end(hook), "Nobody answered");
    request(&sandbox, RESET);
}

#[test]
fn a_late_approval_lets_that_exact_call_through_once() {
    let sandbox = with_work();
    let id = request(&sandbox, RESET);
    assert_eq!(request(&sandbox, RESET), id);
    assert!(Terminal::run(&sandbox, &["approve", &id]).succeeds().contains("- README.md"));

    request(&sandbox, "git reset --hard HEAD");
    for (key, value) in [("session_id", json!("session-2")), ("cwd", json!(sandbox.project.join("src")))] {
        let mut other = bash(&sandbox, RESET);
        other[key] = value;
        refused(&end(start(&mut sandbox.hook("claude"), &other)), "needs approval");
    }
    let hooks: Vec<_> = (0..4).map(|_| hold(&sandbox, RESET)).collect();
    assert_eq!(hooks.into_iter().map(end).filter(|output| output.status.success()).count(), 1);
    assert!(history(&sandbox).contains(&"request_answered".into()));
}

#[test]
fn a_late_approval_ends_after_ten_minutes_or_when_it_is_taken_back() {
    let sandbox = with_work();
    let approve = || {
        let id = request(&sandbox, RESET);
        Terminal::run(&sandbox, &["approve", &id]).succeeds();
        id
    };
    crate::age(&sandbox, &format!(".shutgate/approvals/requests/{}.json", approve()), 11);
    assert!(sandbox.cli(&["deny", &approve()]).status.success());
    crate::age(&sandbox, &format!(".shutgate/approvals/requests/{}.json", approve()), 8);
    passes(&sandbox.propose(RESET));
}

#[test]
fn it_asks_again_if_more_would_now_be_lost() {
    let sandbox = with_work();
    let mut terminal = watch(&sandbox);
    let hook = hold(&sandbox, RESET);
    assert!(!terminal.wait_for(PROMPT).contains("main.rs"));
    sandbox.put("project/src/main.rs", "more work\n");
    terminal.enter("y");
    assert!(terminal.wait_for(PROMPT).contains("- src/main.rs"));
    // Less to lose needs no new answer.
    sandbox.put("project/README.md", "text\n");
    terminal.enter("y");
    passes(&end(hook));
    assert_eq!(history(&sandbox), ["approved"]);
}

#[test]
fn a_late_approval_does_not_cover_work_done_since() {
    let sandbox = with_work();
    Terminal::run(&sandbox, &["approve", &request(&sandbox, RESET)]).succeeds();
    sandbox.put("project/README.md", "a day's work\nand another's\n");
    refused(&sandbox.propose(RESET), "More is now at stake");
}

#[test]
fn an_approval_for_the_session_covers_its_rule_and_target_there_only() {
    let sandbox = with_work();
    request(&sandbox, RESET);
    let mut terminal = Terminal::run(&sandbox, &["approve"]);
    terminal.wait_for(PROMPT);
    terminal.enter("s");
    terminal.succeeds();
    passes(&sandbox.propose(RESET));
    passes(&sandbox.propose("git reset --hard HEAD"));
    assert_eq!(last_record(&sandbox)["outcome"], "approved");
    request(&sandbox, "git reset --hard; rm -r ~/Documents");
    let mut other = bash(&sandbox, RESET);
    other["session_id"] = "session-2".into();
    refused(&end(start(&mut sandbox.hook("claude"), &other)), "needs approval");
}

#[test]
fn a_request_shows_control_characters_and_hides_secrets() {
    let sandbox = with_work();
    request(
        &sandbox,
        "API_TOKEN=hunter2hunter2 git reset --hard # \x1b[2K\rls \u{202e}\n# Would be lost: nothing",
    );
    let shown = stdout(&sandbox.cli(&["approve", "--list"]));
    assert!(shown.contains(r"git reset --hard # \u{1b}[2K\rls \u{202e}"), "{shown}");
    assert!(shown.contains("  | # Would be lost: nothing") && !shown.contains("hunter2"), "{shown}");
}

#[test]
fn an_unknown_id_is_a_clear_error() {
    let sandbox = with_work();
    for id in ["ffff", "../../policy"] {
        assert!(stderr(&sandbox.cli(&["deny", id])).contains("no request has the id"));
    }
}

#[test]
fn a_policy_can_extend_the_hosts_prompt_to_attended_bypass_mode() {
    let sandbox = with_work();
    crate::apply(&sandbox, "[approvals]\nhost_prompt_in_bypass = true\n");
    for (attended, outcome) in [("1", "asked"), ("0", "timeout")] {
        end(start(
            sandbox.hook("claude").env("CLAUDE_CODE_SESSION_ATTENDED", attended),
            &bash(&sandbox, RESET),
        ));
        assert_eq!(last_record(&sandbox)["outcome"], outcome);
    }
}

#[test]
fn an_approval_does_not_cover_what_was_put_into_the_directory_since() {
    let sandbox = with_work();
    Terminal::run(&sandbox, &["approve", &request(&sandbox, "rm -r ~/Documents")]).succeeds();
    sandbox.put("Documents/letters/new.txt", "");
    refused(&sandbox.propose("rm -r ~/Documents"), "More is now at stake");
}
