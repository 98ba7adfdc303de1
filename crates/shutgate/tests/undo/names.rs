//! Names that are not UTF-8, which macOS does not allow.
#![cfg(target_os = "linux")]

use serde_json::json;

use crate::support::{CLI, Sandbox};
use crate::{Agent, owner, undo};

/// The last name is valid UTF-8, and is the character that stands for the byte `\351` inside Shutgate.
const MAKE: &str = r#"mkdir -p "$(printf 'docs/d\377')"; cd docs; echo 1 > "$(printf 'caf\351')"
    echo 2 > "$(printf 'caf\350')"; echo 3 > "$(printf 'd\377/a')"; ln -s "$(printf 'caf\351')" link
    echo 4 > "$(printf 'caf\363\277\277\251')""#;
const DESCRIBE: &str = r"find docs -printf '%p %l\n' -type f -exec cat {} ';' | LC_ALL=C sort | od -c";

#[test]
fn the_sessions_own_are_proved_saved_shown_and_restored_exactly() {
    let sandbox = Sandbox::installed();
    let agent = Agent::start(&sandbox, "one");
    for delete in ["rm -r docs", "rm -r docs/*", "find docs -type f -delete"] {
        sandbox.sh("rm -rf docs");
        agent.call("Bash", json!({"command": "generator"}), || drop(sandbox.sh(MAKE))).unwrap();
        let before = sandbox.sh(DESCRIBE);
        agent.runs(delete);
        let shown = undo(&sandbox, &["--diff"]);
        assert!(shown.contains(r"caf\xe9 (saved)") && shown.contains(r"caf\xe8 (saved)"), "{shown}");
        assert!(undo(&sandbox, &[]).contains(r"d\xff/a"));
        // A link that is deleted by its own name is no work, so only a whole directory brings it back.
        sandbox.sh(r#"test -L docs/link || ln -s "$(printf 'caf\351')" docs/link"#);
        assert_eq!(sandbox.sh(DESCRIBE), before, "{delete}");
    }
}

#[test]
fn the_owners_ask_and_come_back() {
    let sandbox = Sandbox::installed();
    let agent = Agent::start(&sandbox, "one");
    agent.runs("mkdir docs");
    owner(&sandbox, MAKE);
    let before = sandbox.sh(DESCRIBE);
    agent.runs_approved("rm -r docs");
    undo(&sandbox, &[]);
    assert_eq!(sandbox.sh(DESCRIBE), before);
}

#[test]
fn a_call_that_names_one_is_followed() {
    let sandbox = Sandbox::installed();
    let agent = Agent::start(&sandbox, "one");
    owner(&sandbox, r#"echo a > "$(printf 'caf\351')"; git add -A; git commit -qm name"#);
    agent.runs("echo more | tee -a caf*");
    agent.runs("git restore caf*");
    undo(&sandbox, &[]);
    assert_eq!(sandbox.sh(r#"cat "$(printf 'caf\351')""#), "a\nmore\n");
}

#[test]
fn rm_takes_one_in_scratch() {
    let (sandbox, scratch) = (Sandbox::new(), tempfile::tempdir().unwrap());
    let script = format!("cd {}; {MAKE}; '{CLI}' rm caf* d*; ls", scratch.path().display());
    assert_eq!(sandbox.sh(&script), "link\n");
}
