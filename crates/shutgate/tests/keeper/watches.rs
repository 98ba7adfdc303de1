//! Each kind of watch, by `watch once`, and what the daemon makes of their readings.

use keeper::outbox::Queue;
use serde_json::{Value, json};

use crate::calls::until;
use crate::support::{Sandbox, stderr, stdout};
use crate::telegram::Telegram;
use crate::{Home, server};

const FULL: &str = "kind = \"disk\"\nwarn = \"9000 TiB\"\ncritical = \"9000 TiB\"\nemergency = \"0 KiB\"";
const ANSWER: &str = r#"{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2025-06-18"}}"#;

/// Each case is a watch's keys and the state that it must give.
fn assert_states(home: &Home, cases: &[(String, &str)]) {
    let watch = |(index, (keys, _)): (usize, &(String, &str))| format!("[watch.w{index:02}]\n{keys}\n");
    home.configure(&cases.iter().enumerate().map(watch).collect::<String>());
    let output = home.run(&["watch", "once", "--json"]);
    let report: Value =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", stderr(&output)));
    for (index, (keys, state)) in cases.iter().enumerate() {
        assert_eq!(report["watches"][index]["state"], *state, "{keys}\n{}", report["watches"][index]);
    }
    assert_eq!(output.status.code(), Some(cases.iter().any(|(_, state)| *state != "ok").into()));
}

fn running(kind: &str, script: &str) -> String {
    format!("kind = \"{kind}\"\nrun = '''{script} '''")
}

#[test]
fn probes_of_the_machine_and_watch_once_neither_alerts_nor_prunes() {
    let home = Home::new("");
    home.sh(
        "cd; mkdir old new; echo x > new/a; echo x > old/a; touch -t 202001010000 old/a; touch old/empty",
    );
    let disk = |warn, emergency| {
        format!("kind = \"disk\"\nwarn = \"{warn}\"\ncritical = \"1 KiB\"\nemergency = \"{emergency}\"")
    };
    let backup = |path| format!("kind = \"backup\"\npath = \"~/{path}\"");
    assert_states(
        &home,
        &[
            (disk("1 KiB", "1 KiB"), "ok"),
            (disk("9000 TiB", "1 KiB"), "warn"),
            (FULL.into(), "critical"),
            (disk("1 KiB", "9000 TiB"), "emergency"),
            ("kind = \"disk\"\npath = \"gone\"".into(), "failed"),
            ("kind = \"swap\"\nwarn = \"9 TiB\"\ncritical = \"9 TiB\"".into(), "ok"),
            ("kind = \"swap\"\nwarn = \"0 KiB\"\ncritical = \"9 TiB\"".into(), "warn"),
            (running("command", "head -c 9000000 /dev/zero"), "ok"),
            (running("command", "exit 3") + "\ncodes = { 3 = \"expired\" }", "expired"),
            (running("command", "no-such-program"), "failed"),
            (running("command", "kill -9 $$"), "crashed"),
            (running("command", "sleep 600") + "\ntimeout = \"1s\"", "hung"),
            (backup("new"), "ok"),
            (backup("old"), "stale"),
            (backup("gone"), "missing"),
        ],
    );
    assert_eq!(home.read("calls"), "");
    assert!(!home.home.join(".shutgate/keeper").exists());
    assert!(home.run(&["watch", "once", "w00"]).status.success());
    assert!(stderr(&home.run(&["watch", "once", "other"])).contains("no watch called `other`"));
}

#[test]
fn probes_of_services_and_logins() {
    let expiring = |days: i64| {
        let date = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(24 * days);
        json!({"events": [{"eventAction": "registration", "eventDate": "2001-01-01T00:00:00Z"},
                          {"eventAction": "expiration", "eventDate": date}]})
    };
    let url = server::serve(move |path, _| match path.strip_prefix("/domain/in") {
        Some(name) => Some((200, expiring(name.strip_suffix(".test")?.parse().ok()?).to_string())),
        None if path == "/up" => Some((200, "welcome".into())),
        None if path == "/mcp" => Some((200, format!("event: message\ndata: {ANSWER}\n\n"))),
        None => (path != "/dropped").then(|| (503, String::new())),
    });
    let at = |kind, path| format!("kind = \"{kind}\"\nurl = \"{url}/{path}\"");
    let domain = |name| format!("kind = \"domain\"\ndomain = \"{name}.test\"\nrdap = \"{url}\"");
    assert_states(
        &Home::new(""),
        &[
            (at("http", "up") + "\ncontains = \"welcome\"", "ok"),
            (at("http", "up") + "\ncontains = \"shop\"", "down"),
            (at("http", "busy"), "down"),
            (at("http", "dropped"), "down"),
            (domain("in90"), "ok"),
            (domain("in20"), "warn"),
            (domain("in3"), "critical"),
            (domain("in-1"), "expired"),
            (domain("unknown"), "failed"),
            (at("mcp", "mcp"), "ok"),
            (at("mcp", "up"), "failed"),
            (running("mcp", &format!("read line; echo starting; echo '{ANSWER}'; sleep 600")), "ok"),
            (running("mcp", "exit 1"), "failed"),
            (running("mcp", "cat") + "\ntimeout = \"1s\"", "hung"),
            (running("login", "echo ok"), "ok"),
            (running("login", "echo 'Invalid API key · Please run /login'; false"), "logged out"),
            (running("login", "echo \"You've hit your limit · resets 6am (UTC)\" >&2; false"), "capped"),
        ],
    );
}

#[test]
fn a_stray_is_reported_and_left_alive() {
    let home = Home::new("");
    let mut stray = home
        .command("sh")
        .args(["-c", "read line"])
        .arg(&home.home)
        .stdin(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    home.configure(&format!(
        "[watch.w]\nkind = \"strays\"\npattern = 'read line {}'\nolder_than = \"1s\"",
        home.home.display()
    ));
    until(|| stdout(&home.run(&["watch", "once"])).contains(&format!("; {} sh -c", stray.id())));
    assert!(stray.try_wait().unwrap().is_none());
    stray.wait().unwrap();
    assert!(home.run(&["watch", "once"]).status.success());
}

#[test]
fn hooks_that_are_changed_or_switched_off_are_noticed() {
    let home = Home::within(Sandbox::new(), "");
    assert!(home.run(&["setup", "--host", "claude"]).status.success());
    let hooks = |state| assert_states(&home, &[("kind = \"hooks\"\nfolder = \"project\"".into(), state)]);
    hooks("ok");
    home.put("project/.claude/settings.local.json", r#"{"disableAllHooks": true}"#);
    hooks("changed");
    home.put("project/.claude/settings.local.json", "{}");
    home.put(".shutgate/bin/shutgate-hook", "#!/bin/sh\n");
    hooks("changed");
    assert!(home.run(&["setup", "--host", "claude"]).status.success());
    hooks("ok");
    home.put(".claude/settings.json", "{}");
    hooks("changed");
}

#[test]
fn the_keeper_alerts_on_a_change_and_on_recovery_and_prunes_once() {
    let telegram = Telegram::start();
    let watches = format!(
        "[watch.disk]\nevery = \"1s\"\n{FULL}\n[watch.flag]\nevery = \"1s\"\n{}\n\
         [watch.rc]\nevery = \"1s\"\nkind = \"files\"\npaths = [\"fine\"]",
        running("command", "test -e fine")
    );
    let home = Home::new(&format!("{}{watches}", telegram.config()));
    let keeper = home.start();
    telegram.wait_for("flag: failed");
    telegram.wait_for("the keeper ran");
    until(|| {
        Queue::to_owner(&home.instance()).ids().unwrap().is_empty()
            && home.read(".shutgate/keeper/default/watches.json").contains("\"rc\"")
    });
    drop(keeper);
    let _keeper = home.start();
    home.put("fine", "");
    telegram.wait_for("flag: recovered");
    telegram.wait_for("rc: changed");
    assert_eq!(telegram.texts().len(), 5, "{:?}", telegram.texts());
    assert_eq!(home.read("calls"), "docker image prune --force\ndocker builder prune --force\n");
}

#[test]
fn another_identity_in_a_credential_file_feeds_the_account_guard_until_it_is_put_right() {
    let telegram = Telegram::start();
    let watch = "[watch.mail]\nevery = \"1s\"\nkind = \"account\"\npath = \"login.json\"\nfield = \"user.email\"\naccount = \"work@example.com\"";
    let home = Home::new(&format!("{}{watch}", telegram.config()));
    let log_in =
        |email| home.put("login.json", json!({"user": {"email": email}, "key": "made-up"}).to_string());
    let barred = || seats::mismatched_accounts(home.instance().store()).unwrap();
    log_in("home@example.com");
    let _keeper = home.start();
    telegram.wait_for("holds home@example.com, not work@example.com");
    home.put("login.json", "garbled");
    telegram.wait_for("mail: failed");
    assert_eq!(barred(), ["work@example.com"]);
    log_in("Work@example.com");
    until(|| barred().is_empty());
}
