//! Enrolling, replacing and guessing the factor.

use crate::support::{Sandbox, stdout};
use crate::{PASSWORD, POLICY, Terminal, as_person, enrol, events, sandbox, verdict};

fn recovery_codes(shown: &str) -> Vec<&str> {
    shown.lines().map(str::trim).filter(|line| line.len() == 23 && line.matches('-').count() == 3).collect()
}

/// The code that an app would show `steps` half-minutes from now.
fn code(secret: &str, steps: u64) -> String {
    let totp = totp_rs::Builder::new().with_secret(totp_rs::Secret::try_from_base32(secret).unwrap());
    totp.build_noncompliant()
        .generate(jiff::Timestamp::now().as_second().cast_unsigned() + steps * 30)
        .to_string()
}

/// Gives the secret, the code that was used, and what was shown last.
fn enrol_app(mut terminal: Terminal) -> (String, String, String) {
    assert!(terminal.wait_for("this key: ").contains("█"));
    let secret = terminal.wait_for("\n").trim().to_owned();
    terminal.wait_for("it shows: ");
    let used = code(&secret, 0);
    terminal.enter_hidden(&used);
    (secret, used, terminal.succeeds())
}

fn loosen(sandbox: &Sandbox, policy: &str, answer: &str) -> (i32, String) {
    sandbox.put(POLICY, policy);
    as_person(sandbox, &["policy", "apply"], &[("to loosen the policy: ", answer)])
}

#[test]
fn a_password_is_enrolled_only_at_a_terminal_and_kept_as_argon2id() {
    let sandbox = sandbox();
    assert!(!sandbox.cli(&["factor", "password"]).status.success());
    let enrol = |answers: &[(&str, &str)]| as_person(&sandbox, &["factor", "password"], answers);
    assert_eq!(enrol(&[("New password: ", "short")]).0, 1);
    assert_eq!(enrol(&[("New password: ", PASSWORD), ("Once more: ", "another one")]).0, 1);
    assert!(stdout(&sandbox.cli(&["factor"])).starts_with("No factor"));

    let (_, shown) = enrol(&[("New password: ", PASSWORD), ("Once more: ", PASSWORD)]);
    let (codes, kept) = (recovery_codes(&shown), sandbox.read(".shutgate/factor.json"));
    assert!(codes.len() == 8 && !shown.contains(PASSWORD), "{shown}");
    assert!(kept.contains("$argon2id$") && !kept.contains(codes[0]));
    assert_eq!(loosen(&sandbox, "mode='light'", PASSWORD).0, 0);
}

#[test]
fn an_apps_code_works_once() {
    let sandbox = sandbox();
    let (secret, used, _) = enrol_app(Terminal::run(&sandbox, &["factor", "totp"]));
    assert_eq!(loosen(&sandbox, "mode='light'", &used).0, 1);
    assert_eq!(loosen(&sandbox, "mode='light'", &code(&secret, 10)).0, 1);
    let next = code(&secret, 1);
    assert_eq!(loosen(&sandbox, "mode='light'", &format!("{} {}", &next[..3], &next[3..])).0, 0);
    assert!(
        matches!(loosen(&sandbox, "scratch=['src']", &next), (1, shown) if shown.contains("has been used"))
    );
}

#[test]
fn replacing_takes_the_old_factor_or_a_recovery_code_that_works_once_and_for_nothing_else() {
    let sandbox = sandbox();
    enrol(&sandbox);
    let replace = |answer| {
        let mut terminal = Terminal::run(&sandbox, &["factor", "totp"]);
        terminal.wait_for("to replace the factor: ");
        terminal.enter_hidden(answer);
        terminal
    };
    assert_eq!(replace("wrong").finish().0, 1);
    let (_, _, shown) = enrol_app(replace(PASSWORD));
    let codes = recovery_codes(&shown);
    assert_eq!(loosen(&sandbox, "mode='light'", PASSWORD).0, 1);
    assert_eq!(loosen(&sandbox, "mode='light'", codes[0]).0, 1);

    let mut abandoned = replace(codes[0]);
    abandoned.wait_for("it shows: ");
    abandoned.enter_hidden("no code");
    assert_eq!([abandoned.finish().0, replace(codes[0]).finish().0], [1, 1]);
    enrol_app(replace(codes[1]));
    assert_eq!(replace(codes[2]).finish().0, 1);
}

#[test]
fn after_five_wrong_answers_nothing_is_heard_for_a_while() {
    let sandbox = sandbox();
    enrol(&sandbox);
    for _ in 0..5 {
        assert_eq!(loosen(&sandbox, "mode='light'", "wrong").0, 1);
    }
    let is_locked = || as_person(&sandbox, &["policy", "apply"], &[]).1.contains("too many wrong tries");
    assert!(is_locked());
    sandbox.put(".shutgate/factor-tries.json", "damaged");
    assert!(is_locked());
    assert_eq!(events(&sandbox, "factor_refused"), 7);

    sandbox.sh("touch -t 200101010000 ../.shutgate/factor-tries.json");
    assert_eq!(loosen(&sandbox, "mode='light'", PASSWORD).0, 0);
}

#[test]
fn a_damaged_factor_loosens_nothing() {
    let sandbox = sandbox();
    sandbox.put(POLICY, "mode='light'");
    for damage in ["", r#"{"version":1,"factor":{"password":""},"recovery":[]}"#] {
        sandbox.put(".shutgate/factor.json", damage);
        assert!(
            matches!(as_person(&sandbox, &["policy", "apply"], &[]), (1, shown) if shown.contains("is damaged"))
        );
    }
    assert_eq!(verdict(&sandbox, "npm publish"), "auth");
}
