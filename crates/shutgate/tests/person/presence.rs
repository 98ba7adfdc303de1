//! Who counts as a person.

use crate::calls::*;
use crate::support::Sandbox;
use crate::terminal::Terminal;

const FOR_A_PERSON: [&[&str]; 3] =
    [&["approve", "7f3a"], &["approve", "--watch"], &["panic", "on", "--minutes", "5", "--reason", "test"]];

fn refuses(sandbox: &Sandbox, script: &str, words: &str) {
    for args in FOR_A_PERSON {
        let (code, shown) = Terminal::script(sandbox, script, args).finish();
        assert!(
            code == 1 && shown.contains("only a person can") && shown.contains(words),
            "{script}: {shown}"
        );
    }
}

#[test]
fn a_pipe_is_no_person() {
    refuses(&Sandbox::new(), r#"echo y | "$@""#, "not a terminal");
}

#[test]
fn a_terminal_inside_an_agents_tool_call_is_no_person() {
    let sandbox = Sandbox::new();
    sandbox.sh("ln -s /bin/bash ~/claude");
    refuses(&sandbox, r#"~/claude -c 'env -i HOME="$HOME" "$@"; exit $?' - "$@""#, "Claude Code");
    refuses(&sandbox, r#"CODEX_THREAD_ID=1 "$@""#, "CODEX_THREAD_ID is set");
    refuses(&sandbox, r#"GEMINI_CLI=1 sh -c 'unset GEMINI_CLI; "$@"; exit $?' - "$@""#, "Gemini CLI");
}

#[test]
fn an_editors_terminal_and_ssh_are_a_persons() {
    let sandbox = Sandbox::new();
    sandbox.sh("ln -s /bin/bash ~/cursor; ln -s /bin/bash ~/sshd");
    for script in [
        r#"CLAUDECODE=1 CLAUDE_CODE_SSE_PORT=1 GEMINI_CLI_IDE_SERVER_PORT=1 ~/cursor -c '"$@"; exit $?' - "$@""#,
        r#"SSH_CONNECTION=x ~/sshd -c '"$@"; exit $?' - "$@""#,
    ] {
        assert!(
            Terminal::script(&sandbox, script, &["approve"]).succeeds().contains("No call needs approval")
        );
    }
}

#[test]
fn the_gate_blocks_these_commands_for_agents() {
    let sandbox = Sandbox::installed();
    for args in FOR_A_PERSON.into_iter().chain([&["deny", "7f3a"][..]]) {
        refused(&sandbox.propose(&format!("shutgate {}", args.join(" "))), "shutgate: blocked");
    }
    passes(&sandbox.propose("shutgate pass work.discard --reason 'asked to start over'"));
}
