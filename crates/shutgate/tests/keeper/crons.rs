//! Crons in the real daemon, and what an agent may add. Their timing is tested in the `keeper` crate.

use std::sync::{Arc, Mutex};

use crate::calls::until;
use crate::support::{Sandbox, stderr, stdout};
use crate::telegram::Telegram;
use crate::{CONFIG, Home, server};

#[test]
fn a_one_shot_runs_leaves_a_receipt_and_goes_and_a_failure_is_told() {
    let telegram = Telegram::start();
    let crons = "[cron.once]\nat = \"2020-01-01T00:00\"\nrun = \"echo ran >> runs; echo all done\"\n\
                 [cron.bad]\nevery = \"1s\"\nrun = \"echo no space >&2; false\"\n";
    let home = Home::new(&format!("{}{crons}", telegram.config()));
    let _keeper = home.start();
    until(|| !home.read(CONFIG).contains("once"));
    telegram.wait_for("cron bad: failed: no space");
    assert_eq!(home.read("runs"), "ran\n");
    assert!(home.read(".shutgate/keeper/default/receipts.jsonl").contains(r#""ok":true,"note":"all done""#));
}

#[test]
fn the_review_the_readout_and_the_exports_run_by_themselves() {
    let (telegram, exported) = (Telegram::start(), Arc::new(Mutex::new(String::new())));
    let inbox = exported.clone();
    let collector = server::serve(move |_, body| {
        inbox.lock().unwrap().push_str(body);
        Some((200, "{}".into()))
    });
    let own = format!(
        "[audit]\nreview = \"1s\"\nreadout = \"1s\"\n[export.otel]\nkind = \"otlp\"\nurl = \"{collector}\"\nevery = \"1s\""
    );
    let home = Home::within(Sandbox::installed(), &format!("{}{own}", telegram.config()));
    home.put(
        ".shutgate/policy.toml",
        "[[custom_rules]]\nname = \"trial\"\ncommands = [\"make clean\"]\nlevel = \"shadow\"\nreason = \"On trial.\"\nstops = [\"make clean\"]",
    );
    let _keeper = home.start();
    until(|| {
        std::fs::read_to_string(home.instance().path("receipts.jsonl"))
            .is_ok_and(|it| it.contains("0 findings"))
    });
    assert!(home.propose("make clean").status.success());
    crate::support::feed(&mut home.hook("claude"), "not a payload");
    telegram.wait_for("audit review:\nfault");
    telegram.wait_for("custom.trial");
    until(|| exported.lock().unwrap().contains("make clean"));
}

#[test]
fn an_agent_can_store_a_prompt_but_no_command_and_no_flag() {
    let home = Home::new("# Mine\n[cron.mine]\nevery = \"1h\"\nrun = \"true\"\n");
    let refusal = |args: &[&str]| stderr(&home.run(args));
    assert!(refusal(&["seat", "add", "a", "--", "--bare"]).contains("only a person"));
    assert!(refusal(&["cron", "add", "a", "--every", "1h", "--run", "true"]).contains("only a person"));
    for command in ["shutgate keeper --instance a run", "shutgate seat attach a"] {
        assert_eq!(home.run(&["check", command]).status.code(), Some(2), "{command}");
    }
    assert!(refusal(&["cron", "remove", "mine"]).contains("only a person"));
    assert!(refusal(&["seat", "add", "a]\n[b"]).contains("is no name"));
    assert!(home.run(&["seat", "add", "project"]).status.success());
    assert!(refusal(&["seat", "add", "project"]).contains("already"));
    let prompt = "go\"\nrun = \"true";
    assert!(home.run(&["cron", "add", "a", "--at", "2h", "--prompt", prompt]).status.success());
    let config = keeper::config::load(&home.instance()).unwrap();
    assert!(matches!(&config.crons["a"].task, keeper::config::Task::Prompt { text, .. } if text == prompt));
    assert!(home.run(&["cron", "remove", "a"]).status.success());
    assert!(home.read(CONFIG).starts_with("# Mine\n[cron.mine]"));
}

#[test]
fn a_seat_is_not_started_where_the_gate_would_be_off() {
    let telegram = Telegram::start();
    let home =
        Home::new(&format!("{}[seat.a]\nfolder = \"project\"\nprogram = \"bin/docker\"", telegram.config()));
    assert!(home.run(&["setup", "--host", "claude"]).status.success());
    home.put("project/.claude/settings.json", r#"{"disableAllHooks": true}"#);
    let _keeper = home.start();
    assert!(telegram.wait_for("a cannot start")["text"].as_str().unwrap().contains("disableAllHooks"));
    assert!(stdout(&home.run(&["seat", "list"])).starts_with("a  dark"));
    assert_eq!(home.read("calls"), "");
}
