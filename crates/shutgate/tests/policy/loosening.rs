//! Only a person with the factor loosens.

use crate::support::{Sandbox, stderr, stdout};
use crate::{PASSWORD, POLICY, as_person, enrol, events, sandbox, verdict, with_password};

const CUSTOM: &str = "[[custom_rules]]\nname='x'\nreason='No.'\nstops=['make it']\n";

/// A policy, a loosening of it, and a command that only the loosening lets through.
fn ways() -> Vec<(String, String, &'static str)> {
    let custom = |more: &str| format!("{CUSTOM}{more}");
    let ways = [
        ("", "mode='light'", "npm publish"),
        ("", "[seats.project]\nmode='light'", "npm publish"),
        ("", "[rules.'work.discard']\nlevel='warn'", "git reset --hard"),
        ("", "[rules.'work.*']\nlevel='shadow'", "git reset --hard"),
        ("", "scratch=['src']", "rm -r src"),
        ("", "build_folders=['drafts']", "rm -r drafts"),
        ("", "[[exceptions]]\nrule='work.delete'\ntarget='src/*.rs'\nreason='r'", "rm src/main.rs"),
        ("mode='strict'", "mode='strict'\nknown_hosts=['*.example.com']", "curl https://a.example.com"),
        ("mode='strict'", "", "git push"),
        ("guarded=['dist']", "", "rm -r dist"),
        ("protected_branches=['live/*']", "", "git push -f origin live/1"),
        ("[rules.'strict.push']\nlevel='auth'", "", "git push"),
        (&custom("commands=['make']"), "", "make all"),
        (&custom("commands=['make']"), &custom("commands=['make it']"), "make all"),
        (&custom("commands=['make']"), &custom("commands=['make']\nunless=['make all']"), "make all"),
        (&custom("commands=['make']"), &custom("commands=['make']\nlevel='warn'"), "make all"),
    ];
    ways.map(|(old, new, command)| (old.into(), new.into(), command)).into()
}

fn approved(policy: &str) -> Sandbox {
    let sandbox = sandbox();
    sandbox.put("project/.git/info/exclude", "dist\ndrafts\n");
    sandbox.put("project/dist/app.js", "built");
    sandbox.put("project/drafts/idea.md", "idea");
    sandbox.put(POLICY, policy);
    let applied = sandbox.cli(&["policy", "apply"]);
    assert!(applied.status.success(), "a tightening needs neither factor nor terminal: {}", stderr(&applied));
    sandbox
}

#[test]
fn each_way_to_loosen_fails_until_the_factor_is_given() {
    for (old, new, command) in ways() {
        let sandbox = approved(&old);
        let is_refused = |(code, shown): (i32, String), why: &str| {
            assert!(code == 1 && shown.contains(why), "{new}: {shown}");
            assert_eq!(verdict(&sandbox, command), "auth", "{new}");
        };
        sandbox.put(POLICY, &new);
        is_refused(as_person(&sandbox, &["policy", "apply"], &[]), "it takes a factor");
        enrol(&sandbox);
        let piped =
            crate::support::feed(sandbox.command(crate::support::CLI).args(["policy", "apply"]), PASSWORD);
        is_refused((piped.status.code().unwrap(), stderr(&piped)), "not a terminal");
        is_refused(as_person(&sandbox, &["policy", "apply"], &[("Password, to", "wrong")]), "wrong password");
        assert_eq!(["factor_refused", "policy_refused"].map(|kind| events(&sandbox, kind)), [3, 0]);

        assert!(with_password(&sandbox, &["policy", "apply"]).contains("This loosens the policy"));
        assert_eq!(verdict(&sandbox, command), "pass", "{new}");
    }
}

#[test]
fn tokens_and_sections_wait_for_the_factor_too() {
    let token = |sandbox: &Sandbox| {
        let shown: serde_json::Value = stdout(&sandbox.cli(&["policy", "show", "--json"])).parse().unwrap();
        (shown["rules"]["surface.shared"]["token"] == true, shown["waiting"].as_array().unwrap().len())
    };
    let sandbox = approved("");
    sandbox.put(POLICY, "[approvals]\nhost_prompt_in_bypass=true\n[rules.'surface.*']\nrelease='token'");
    assert_eq!(token(&sandbox), (false, 2));
    enrol(&sandbox);
    assert!(
        with_password(&sandbox, &["policy", "apply"])
            .contains("approvals.host_prompt_in_bypass becomes true")
    );
    assert_eq!(token(&sandbox), (true, 0));
}

#[test]
fn deleting_rolling_back_or_applying_another_file_are_loosenings() {
    let sandbox = approved("mode='strict'");
    sandbox.put("project/lax.toml", "mode='light'");
    for args in [&["policy", "rollback"][..], &["policy", "rollback", "0"], &["policy", "apply", "lax.toml"]]
    {
        assert_eq!(as_person(&sandbox, args, &[]).0, 1);
        assert_eq!(sandbox.read(POLICY), "mode='strict'");
    }
    std::fs::remove_file(sandbox.home.join(POLICY)).unwrap();
    assert_eq!(as_person(&sandbox, &["policy", "apply"], &[]).0, 1);
    assert_eq!(verdict(&sandbox, "git push"), "auth");

    assert!(sandbox.cli(&["policy", "rollback"]).status.success());
    enrol(&sandbox);
    with_password(&sandbox, &["policy", "rollback"]);
    assert_eq!(verdict(&sandbox, "git push"), "pass");
    let history = stdout(&sandbox.cli(&["policy", "history"]));
    assert!(history.lines().count() == 2 && history.contains("falls from strict to balanced"), "{history}");
    assert_eq!(stdout(&sandbox.cli(&["policy", "history", "1"])), "mode='strict'");
}

#[test]
fn an_edit_that_does_both_tightens_at_once_and_does_not_loosen() {
    let sandbox = approved("");
    sandbox.put(POLICY, "mode='light'\n[rules.'work.discard']\nlevel='block'");
    assert_eq!([verdict(&sandbox, "git reset --hard"), verdict(&sandbox, "npm publish")], ["block", "auth"]);
}

#[test]
fn an_agent_with_a_terminal_is_not_asked_for_the_factor() {
    let sandbox = approved("");
    enrol(&sandbox);
    sandbox.put(POLICY, "mode='light'");
    let terminal =
        crate::Terminal::script(&sandbox, r#"CLAUDE_CODE_SESSION_ID=1 exec "$@""#, &["policy", "apply"]);
    assert!(matches!(terminal.finish(), (1, shown) if shown.contains("only a person")));
}

#[test]
fn what_is_approved_is_the_text_that_was_shown() {
    let sandbox = approved("");
    enrol(&sandbox);
    sandbox.put(POLICY, "mode='light'");
    let mut terminal = crate::Terminal::run(&sandbox, &["policy", "apply"]);
    terminal.wait_for("Password, to");
    sandbox.put(POLICY, "mode='light'\nscratch=['src']");
    terminal.enter_hidden(PASSWORD);
    terminal.succeeds();
    assert_eq!([verdict(&sandbox, "npm publish"), verdict(&sandbox, "rm -r src")], ["pass", "auth"]);
}

#[test]
fn a_policy_can_require_an_auditors_pass() {
    let sandbox = approved("require_audit=true");
    enrol(&sandbox);
    sandbox.put(POLICY, "require_audit=false");
    assert!(
        matches!(as_person(&sandbox, &["policy", "apply"], &[]), (1, shown) if shown.contains("auditor's PASS"))
    );
}

#[test]
fn a_projects_file_loosens_only_while_that_exact_content_is_trusted() {
    let sandbox = approved("");
    let verdicts = || ["npm publish", "git reset --hard"].map(|command| verdict(&sandbox, command));
    let policy = "mode='light'\n[rules.'work.discard']\nlevel='block'\n";
    let file = sandbox.put("project/.shutgate/policy.toml", policy);
    assert_eq!(as_person(&sandbox, &["policy", "trust"], &[]).0, 1);
    assert_eq!(verdicts(), ["auth", "block"]);
    enrol(&sandbox);
    with_password(&sandbox, &["policy", "trust"]);
    assert_eq!(verdicts(), ["pass", "block"]);

    std::fs::write(&file, "mode='light'").unwrap();
    assert_eq!(verdicts(), ["auth", "block"]);
    std::fs::remove_file(&file).unwrap();
    assert_eq!(verdicts(), ["auth", "block"]);
    with_password(&sandbox, &["policy", "trust", "--revoke"]);
    assert_eq!(verdicts(), ["auth", "auth"]);
}

#[test]
fn shadowing_a_rule_that_only_a_trusted_project_has_on_is_a_loosening() {
    let shadow = "[rules.'strict.push']\nlevel='shadow'";
    approved(shadow);
    let sandbox = approved("");
    enrol(&sandbox);
    sandbox.put("project/.shutgate/policy.toml", "mode='strict'");
    with_password(&sandbox, &["policy", "trust"]);
    sandbox.put(POLICY, shadow);
    assert!(!sandbox.cli(&["policy", "apply"]).status.success());
    assert_eq!(verdict(&sandbox, "git push"), "auth");
}
