use serde_json::json;

use crate::support::{Sandbox, feed};
use crate::{json, run};

const USER: &str = ".claude/settings.json";
const LOCAL: &str = "project/.claude/settings.local.json";

/// Writes a settings file, and says whether the hook lets Claude Code load it.
fn may_load(sandbox: &Sandbox, file: &str, text: &str) -> bool {
    let payload = json!({"session_id": "s", "cwd": sandbox.project, "hook_event_name": "ConfigChange",
                         "file_path": sandbox.put(file, text)});
    feed(&mut sandbox.hook("claude"), payload.to_string()).status.success()
}

#[test]
fn only_a_change_that_unhooks_the_gate_is_refused() {
    let sandbox = Sandbox::new();
    run(&sandbox, "setup --host claude");
    let registered = sandbox.read(USER);
    let mut edited = json(&registered);
    edited["model"] = "other".into();
    assert!(may_load(&sandbox, USER, &format!("\u{feff}{edited}")));
    edited["hooks"]["PreToolUse"][0]["matcher"] = "Nothing".into();
    let mistyped = registered.replacen('{', r#"{"permissions": {"allow": "Bash"},"#, 1);
    for text in ["{}", "{", &edited.to_string(), &mistyped] {
        assert!(!may_load(&sandbox, USER, text), "{text}");
    }
    assert!(may_load(&sandbox, USER, &registered));

    assert!(may_load(&sandbox, LOCAL, r#"{"disableAllHooks": false, "env": {"CLAUDE_CODE_SIMPLE": "0"}}"#));
    assert!(!may_load(&sandbox, LOCAL, r#"{"env": {"CLAUDE_CODE_SIMPLE": 1}}"#));
    assert!(!may_load(&sandbox, LOCAL, r#"{"disableAllHooks": true}"#));
    // Loading this one would bring the refused one in with it.
    assert!(!may_load(&sandbox, USER, &registered));
}
