//! Claude Code's `ExitWorktree`, which can remove a worktree and its branch.

use std::process::Output;

use serde_json::{Value, json};

use crate::calls::*;
use crate::support::Sandbox;

const WORKTREE: &str = ".claude/worktrees/topic";

/// A project with a clean worktree, after `script` has run in that worktree.
fn with_worktree(script: &str) -> Sandbox {
    let sandbox = Sandbox::installed();
    sandbox.sh(&format!("git worktree add -q -b topic {WORKTREE}; cd {WORKTREE}; {script}"));
    sandbox
}

fn exit_worktree(sandbox: &Sandbox, directory: &str, input: Value) -> Output {
    let mut payload = sandbox.payload("ExitWorktree", input);
    payload["cwd"] = json!(sandbox.project.join(format!("{WORKTREE}{directory}")));
    end(start(&mut sandbox.hook("claude"), &payload))
}

#[test]
fn discarding_a_worktree_is_judged_as_the_git_commands_are() {
    let rows = [
        ("true", None),
        ("echo more >> README.md", Some("README.md")),
        ("echo new > notes.txt", Some("notes.txt")),
        ("echo more >> README.md; git commit -qam unmerged", Some("unmerged")),
    ];
    for (script, loss) in rows {
        let sandbox = with_worktree(script);
        let by_git = sandbox.propose(&format!("git worktree remove --force {WORKTREE}; git branch -D topic"));
        let by_tool = ["", "/src"].map(|directory| {
            exit_worktree(&sandbox, directory, json!({"action": "remove", "discard_changes": true}))
        });
        for output in by_tool.iter().chain([&by_git]) {
            match loss {
                Some(loss) => assert!(refused(output, loss).contains("needs approval"), "{output:?}"),
                None => passes(output),
            }
        }
    }
}

#[test]
fn leaving_a_worktree_without_discarding_passes() {
    let sandbox = with_worktree("echo more >> README.md");
    for input in [
        json!({"action": "keep"}),
        json!({"action": "keep", "discard_changes": true}),
        json!({"action": "remove"}),
        json!({"action": "remove", "discard_changes": false}),
    ] {
        passes(&exit_worktree(&sandbox, "", input));
    }
}
