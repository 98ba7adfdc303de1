//! Policy files as accidents leave them.

use crate::support::{Sandbox, stderr, stdout};
use crate::{POLICY, enrol, sandbox, verdict, with_password};

#[test]
fn a_corrupt_policy_blocks_the_hook_until_it_is_rolled_back_and_is_kept() {
    let sandbox = Sandbox::installed();
    sandbox.put("dotfiles/policy.toml", "mode='strict'");
    sandbox.sh("ln -s ../dotfiles/policy.toml ../.shutgate/policy.toml");
    assert!(sandbox.cli(&["policy", "apply"]).status.success());
    sandbox.put(POLICY, "mode='strict'\n[oops");
    let refusal = sandbox.propose("ls");
    assert_eq!(refusal.status.code(), Some(2));
    assert!(
        ["policy.toml: line 2", "shutgate policy rollback"]
            .iter()
            .all(|part| stderr(&refusal).contains(part))
    );
    assert!(!sandbox.cli(&["policy", "check"]).status.success());

    assert!(sandbox.cli(&["policy", "rollback"]).status.success());
    assert_eq!(
        (sandbox.propose("ls").status.code(), verdict(&sandbox, "git push")),
        (Some(0), "auth".into())
    );
    assert_eq!(sandbox.read("dotfiles/policy.toml"), "mode='strict'");
    assert!(sandbox.sh("cat ../.shutgate/policy.replaced-*").contains("[oops"));
}

#[test]
fn damage_to_any_file_blocks_and_the_way_out_works() {
    let damages = [
        ("for f in policies/*.toml; do echo >>$f; done", "apply", false),
        ("rm -r policies", "apply", false),
        ("rm policy.toml; mkfifo policy.toml", "rollback", false),
        ("ln -sf nowhere policy.toml", "rollback", false),
        ("rm approved.json", "apply", true),
        (": >approved.json", "apply", true),
        ("rm -r policies; : >policy.toml", "apply", true),
    ];
    for (damage, way_out, takes_the_factor) in damages {
        let sandbox = sandbox();
        sandbox.put(POLICY, "mode='strict'");
        assert!(sandbox.cli(&["policy", "apply"]).status.success());
        sandbox.sh(&format!("cd ../.shutgate; {damage}"));
        let shown = stdout(&sandbox.cli(&["check", "ls"]));
        assert!(
            shown.starts_with("BLOCK") && shown.contains(&format!("shutgate policy {way_out}")),
            "{damage}: {shown}"
        );
        assert_eq!(sandbox.cli(&["policy", way_out]).status.success(), !takes_the_factor, "{damage}");
        if takes_the_factor {
            enrol(&sandbox);
            with_password(&sandbox, &["policy", way_out]);
        }
        assert_eq!(verdict(&sandbox, "ls"), "pass", "{damage}");
    }
}

#[test]
fn a_damaged_or_stale_compiled_policy_loosens_nothing() {
    let sandbox = sandbox();
    let policy = |program: &str| {
        let rule = |n| {
            format!(
                "[[custom_rules]]\nname='r{n}'\nreason='r'\ncommands=['{program}{n}']\nstops=['{program}{n}']\n"
            )
        };
        sandbox.put(POLICY, (0..20).map(rule).collect::<String>());
    };
    policy("old");
    assert_eq!(verdict(&sandbox, "old7"), "auth");
    sandbox.sh("cp ../.shutgate/cache/policies/* ../stale");
    policy("new");
    for damage in [":", ":", "cp ../stale $file", "grep -v new7 $file >../cut; cp ../cut $file", ": >$file"] {
        sandbox.sh(&format!("for file in ../.shutgate/cache/policies/*; do {damage}; done"));
        assert_eq!([verdict(&sandbox, "new7"), verdict(&sandbox, "old7")], ["auth", "pass"], "{damage}");
    }
}
