//! Policy files as people write them, and as accidents leave them.

use policy::config::Layer;

use crate::support::{Sandbox, stderr, stdout};
use crate::{POLICY, enrol, sandbox, verdict, with_password};

fn problem(text: &str) -> String {
    Layer::parse(text.as_bytes()).unwrap_err().to_string()
}

#[test]
fn an_error_has_its_line_and_a_suggestion() {
    let rule = "[[custom_rules]]\nname='x'\nreason='r'\ncommands=['make it']\n";
    let cases = [
        ("\nmdoe='strict'", "line 2: unknown key `mdoe`. Did you mean `mode`?"),
        ("mode='Strict'", "line 1: unknown value `Strict`. Did you mean `strict`?"),
        ("[seats.a]\n\ngaurded=[]", "line 3: unknown key `gaurded`. Did you mean `guarded`?"),
        (
            "\n[rules.'work.discrad']\nlevel='warn'",
            "line 2: there is no rule `work.discrad`. Did you mean `work.discard`?",
        ),
        ("[rules.work.discard]\nlevel='warn'", "A code is quoted"),
        ("[rules.'control.plane']\nlevel='auth'", "line 1: `control.plane` always blocks"),
        ("[rules.'control.plane']\nrelease='token'", "always blocks"),
        (
            "[[exceptions]]\nreason='r'\nrule='vital.folder'\ntarget='/usr'",
            "line 3: `vital.folder` always blocks",
        ),
        (
            "[[exceptions]]\nreason='r'\nrule='work.delete'\ntarget='/**'",
            "line 4: an exception needs a narrower target",
        ),
        ("guarded=[\n'/a',\n'$HOME/b']", "line 3: `$HOME/b` is not expanded"),
        ("version=2", "line 1: this Shutgate reads only version 1"),
        ("mode='strict'\nmode", "line 2: "),
        (rule, "line 1: a rule needs an example"),
        (
            &format!("{rule}stops=['make it',\n'make all']"),
            "line 6: the rule `x` does not stop its example `make all`",
        ),
        (
            &format!("{rule}stops=['make it']\npasses=['sudo make it']"),
            "line 6: the rule `x` stops its example",
        ),
        (&format!("{rule}stops=['make it']\n{rule}"), "line 7: there are two rules named `x`"),
    ];
    for (text, expected) in cases {
        assert!(problem(text).contains(expected), "{text}: {}", problem(text));
    }
    assert!(Layer::parse(b"\xff\xfem\0o\0").unwrap_err().message.contains("UTF-8"));
}

#[test]
fn a_byte_order_mark_and_windows_line_ends_change_nothing() {
    let saved = Layer::parse("\u{feff}mode='strict'\r\nguarded=['/a']".as_bytes());
    assert_eq!(saved, Layer::parse(b"mode='strict'\nguarded=['/a']\n"));
    assert!(Layer::parse(b"# nothing yet\nversion=1").unwrap().is_empty());
}

#[test]
fn the_manuals_examples_are_valid() {
    let page = include_str!("../../../../docs/policy.md");
    let examples: Vec<_> =
        page.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(examples.len() > 1);
    examples.iter().for_each(|example| drop(Layer::parse(example.as_bytes()).unwrap()));
}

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
