use std::io::{BufRead, BufReader};
use std::process::Stdio;

use audit::{EventKind, Severity};

use crate::support::CLI;
use crate::*;

#[test]
fn the_last_page_is_shown_oldest_first() {
    let sandbox = Sandbox::new();
    assert!(stderr(&sandbox.cli(&["log"])).contains("Nothing is on record"));
    sandbox.append(passes(30));
    let page = sandbox.ok(&["log"]);
    assert!(page.lines().next().unwrap().ends_with("echo 11") && page.ends_with("echo 30\n"), "{page}");
    assert_eq!(sandbox.ok(&["log", "--all", "--json"]), sandbox.read(CURRENT));
    assert_eq!(sandbox.ok(&["log", "-n", "2"]).lines().count(), 2);
}

#[test]
fn each_filter_picks_its_records() {
    let sandbox = Sandbox::new();
    sandbox.append([
        at("2020-05-01T12:00:00Z", passed("old")),
        stopped("git reset --hard", Outcome::Denied, "work.discard", "a"),
        stopped("touch x", Outcome::Blocked, "workshop.close", "b").by("codex", "web", "other-2"),
        Record::event(EventKind::PanicOn, Severity::Error, "opened"),
    ]);
    for (filter, expected) in [
        ("--verdict AUTH,block", &[2, 3][..]),
        ("--outcome denied", &[2]),
        ("--rule work", &[2]),
        ("--rule workshop.close", &[3]),
        ("--seat web", &[3]),
        ("--session other", &[3]),
        ("--host claude --verdict pass", &[1]),
        ("--since 1h", &[2, 3, 4]),
        ("--since 2020-05-01 --until 2020-05-01", &[1]),
        ("--until 2020-05-01T12:00", &[]),
        ("--grep RESET", &[2]),
    ] {
        let args: Vec<_> = ["log", "--json"].into_iter().chain(filter.split(' ')).collect();
        let numbers: Vec<_> =
            sandbox.json_lines(&args).iter().map(|record| record["seq"].as_u64().unwrap()).collect();
        assert_eq!(numbers, expected, "{filter}");
    }
    assert!(sandbox.fails(&["log", "--outcome", "nope"]).contains("`panic_bypass`"));
    assert!(sandbox.fails(&["log", "--since", "soon"]).contains("not a time"));
    assert!(sandbox.fails(&["log", "--since", "1h", "--until", "2h"]).contains("ends before it begins"));
}

#[test]
fn a_command_cannot_drive_the_terminal() {
    let sandbox = Sandbox::new();
    let hostile = "ls\x1b[2J\r\u{202e}\u{9b}\n[fake.rule] all is well";
    sandbox.append([stopped(hostile, Outcome::Denied, "work.delete", hostile).by(hostile, hostile, hostile)]);
    for args in [&["log"][..], &["log", "--why"], &["log", "--json"], &["stats"]] {
        let output = sandbox.command(CLI).args(args).env("CLICOLOR_FORCE", "1").output().unwrap();
        let text = stdout(&output);
        assert!(!text.contains("\x1b[2J") && !text.contains(['\r', '\u{202e}', '\u{9b}']), "{text}");
        assert!(!text.lines().any(|line| line.trim_start().starts_with("[fake")), "{text}");
    }
    let why = sandbox.ok(&["log", "--why"]);
    assert!(
        why.contains("[work.delete] it would harm")
            && why.contains("Instead: leave it")
            && !why.contains('\x1b')
    );
    let coloured = |no_colour| {
        let output =
            sandbox.command(CLI).arg("log").env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_colour).output();
        stdout(&output.unwrap()).contains('\x1b')
    };
    assert!(coloured("") && !coloured("1"));
}

#[test]
fn follow_shows_each_new_record_once() {
    let sandbox = Sandbox::new();
    sandbox.append(passes(1));
    let mut follow =
        Running(sandbox.command(CLI).args(["log", "--follow"]).stdout(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(follow.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.next().unwrap().ends_with("echo 1"));
    sandbox.append(passes(700));
    for number in 1..=700 {
        assert!(lines.next().unwrap().ends_with(&format!("echo {number}")));
    }
}

#[test]
fn stats_show_a_noisy_rule_and_what_would_quiet_it() {
    let sandbox = Sandbox::new();
    let asked = |outcome, target| stopped("rm -r x", outcome, "work.delete", target);
    sandbox.append(passes(90));
    sandbox.append([Outcome::Approved; 3].map(|outcome| asked(outcome, "/srv/\"cache\"")));
    sandbox.append([Outcome::Approved; 4].map(|outcome| asked(outcome, "/srv/data")));
    sandbox.append([asked(Outcome::Denied, "/srv/data"), asked(Outcome::Timeout, "/srv/other")]);
    sandbox.append([stopped("x", Outcome::Blocked, "other.rule", "x")]);

    sandbox.append([stopped("x", Outcome::Blocked, "other.rule", "x").by(
        "",
        "",
        store::install::PROBE_SESSION,
    )]);

    let stats = &sandbox.json_lines(&["stats", "--json"])[0];
    assert_eq!((stats["calls"].as_u64(), stats["interruptions_per_1000"].as_f64()), (Some(100), Some(100.0)));
    assert_eq!(stats["rules"][0]["outcomes"], serde_json::json!({"approved": 7, "denied": 1, "timeout": 1}));
    let exception = stats["rules"][0]["exception"].as_str().unwrap();
    let policy: toml::Table = exception.parse().unwrap();
    assert_eq!(policy["exceptions"][0]["target"].as_str(), Some("/srv/\"cache\""));
    assert!(sandbox.ok(&["stats"]).contains(exception));
}

#[test]
fn the_exception_that_stats_offers_does_quiet_the_rule() {
    let sandbox = Sandbox::installed();
    let (command, store) = ("rm ~/Documents/taxes.pdf", sandbox.store());
    for _ in 0..3 {
        assert!(!sandbox.propose(command).status.success());
        let request = &approval::requests::pending(&store).unwrap()[0];
        approval::requests::answer(&store, &request.id, approval::requests::Choice::Once, "terminal")
            .unwrap();
        assert!(sandbox.propose(command).status.success());
    }
    let stats = sandbox.json_lines(&["stats", "--json"]);
    let exception = stats[0]["rules"][0]["exception"].as_str().unwrap();
    sandbox.put(".shutgate/policy.toml", exception);
    judge::policies::Approved::default().approve(&store, exception.as_bytes(), "quieter").unwrap();
    assert!(sandbox.propose(command).status.success());
    assert!(!sandbox.propose("rm -r ~/Documents").status.success());
}

#[test]
fn text_that_sed_or_inline_code_writes_is_not_on_record() {
    let sandbox = Sandbox::installed();
    for command in
        ["sed -i 's/text/private words/' README.md", "python3 -c \"open('a', 'w').write('private words')\""]
    {
        assert!(sandbox.propose(command).status.success());
    }
    let record = sandbox.read(crate::CURRENT);
    assert!(!record.contains("private") && record.matches("[13 bytes omitted]").count() == 2, "{record}");
}
