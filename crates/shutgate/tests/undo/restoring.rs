//! A restore destroys nothing that it has not saved, and obeys the policy.

use crate::support::{CLI, Sandbox, stderr};
use crate::terminal::Terminal;
use crate::{Agent, newest, owner, undo, undo_fails};

const POLICY: &str = ".shutgate/policy.toml";

/// The session has made and deleted the files `app`, `keys/a` and `plain`, in one call.
fn with_a_copy() -> Sandbox {
    let sandbox = Sandbox::installed();
    let agent = Agent::start(&sandbox, "one");
    agent.runs("mkdir keys && echo saved | tee app keys/a plain");
    agent.runs("rm app keys/a plain");
    sandbox
}

fn rule(level: &str, on: &str, stops: &str) -> String {
    format!(
        "[[custom_rules]]\nname = 'keys'\nlevel = '{level}'\npaths = ['keys/*']\non = ['{on}']\n\
         reason = 'Keys stay.'\nstops = ['{stops}']\n"
    )
}

#[test]
fn a_directory_in_a_files_place_is_saved_with_all_that_tools_filled() {
    let sandbox = with_a_copy();
    owner(
        &sandbox,
        "mkdir -p app/node_modules/mine app/.venv app/cache app/empty; ln -s nowhere app/link; \
         for f in a node_modules/mine/b .venv/c cache/CACHEDIR.TAG cache/d; do echo $f > app/$f; done",
    );
    let describe = || sandbox.sh("find app | sort; find app -type f | sort | xargs cat");
    let before = describe();
    undo(&sandbox, &[]);
    assert_eq!(sandbox.read("project/app"), "saved\n");
    undo(&sandbox, &[&newest(&sandbox)]);
    assert_eq!(describe(), before);
}

#[test]
fn what_no_copy_can_hold_is_left_where_it_is() {
    for (obstacle, kept) in [
        ("mkfifo app", "test -p app"),
        ("mkdir -p app/.venv; echo a > app/a; mkfifo app/.venv/pipe", "test -p app/.venv/pipe -a -s app/a"),
    ] {
        let sandbox = with_a_copy();
        owner(&sandbox, obstacle);
        assert!(undo_fails(&sandbox, &[]).contains("app: what is there cannot be saved"), "{obstacle}");
        sandbox.sh(kept);
        assert_eq!(sandbox.read("project/plain"), "saved\n");
        owner(&sandbox, "mv app aside");
        undo(&sandbox, &[]);
        assert_eq!(sandbox.read("project/app"), "saved\n");
    }
}

#[test]
fn a_custom_block_holds_for_everyone_and_from_any_directory() {
    for file in [POLICY, "project/.shutgate/policy.toml"] {
        let sandbox = with_a_copy();
        let id = newest(&sandbox);
        owner(&sandbox, "echo mine > keys/a");
        sandbox.put(file, rule("block", "write", "echo a > keys/a"));
        assert!(undo_fails(&sandbox, &[]).contains("keys/a: [custom.keys] Keys stay."));
        assert_eq!(Terminal::run(&sandbox, &["undo"]).finish().0, 1);
        let elsewhere = sandbox.command(CLI).args(["undo", &id]).current_dir(&sandbox.home).output().unwrap();
        assert!(stderr(&elsewhere).contains("[custom.keys]"), "{elsewhere:?}");
        assert_eq!(sandbox.sh("cat keys/a plain"), "mine\nsaved\n");
    }
}

#[test]
fn taking_a_directory_away_counts_as_deleting_it() {
    let sandbox = with_a_copy();
    owner(&sandbox, "mkdir keys/a; echo mine > keys/a/b");
    sandbox.put(POLICY, rule("block", "delete", "rm keys/a"));
    assert!(undo_fails(&sandbox, &[]).contains("[custom.keys]"));
    assert_eq!(sandbox.read("project/keys/a/b"), "mine\n");
}

#[test]
fn what_a_rule_would_ask_about_is_restored_only_for_a_person() {
    for policy in [rule("auth", "write", "echo a > keys/a"), "guarded = ['keys']".into()] {
        let sandbox = with_a_copy();
        owner(&sandbox, "echo mine | tee keys/a plain");
        sandbox.put(POLICY, &policy);
        assert!(undo_fails(&sandbox, &[]).contains("needs a person"), "{policy}");
        let in_agent = Terminal::script(&sandbox, r#"CLAUDE_CODE_SESSION_ID=one exec "$@""#, &["undo"]);
        assert_eq!(in_agent.finish().0, 1);
        assert_eq!(sandbox.sh("cat keys/a plain"), "mine\nsaved\n");
        Terminal::run(&sandbox, &["undo"]).succeeds();
        assert_eq!(sandbox.read("project/keys/a"), "saved\n");
    }
}

#[test]
fn a_rule_that_only_warns_stops_nothing_and_a_broken_policy_stops_everything() {
    let sandbox = with_a_copy();
    sandbox.put(POLICY, "mode = ");
    assert!(undo_fails(&sandbox, &[]).contains("the policy does not load"));
    sandbox.sh("test ! -e plain");
    sandbox.put(POLICY, rule("warn", "write", "echo a > keys/a"));
    undo(&sandbox, &[]);
    assert_eq!(sandbox.read("project/keys/a"), "saved\n");
}

#[test]
fn a_refused_restore_does_not_stand_before_newer_copies() {
    let sandbox = with_a_copy();
    sandbox.put(POLICY, rule("block", "write", "echo a > keys/a"));
    undo_fails(&sandbox, &[]);
    let agent = Agent::start(&sandbox, "two");
    agent.runs("echo later > later");
    agent.runs("rm later");
    undo(&sandbox, &[]);
    assert_eq!(sandbox.read("project/later"), "later\n");
}
