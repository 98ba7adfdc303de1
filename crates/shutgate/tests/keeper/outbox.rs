//! Messages to the owner.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use keeper::outbox::Queue;

use crate::calls::until;
use crate::support::{feed, stderr, stdout};
use crate::telegram::{Fault, TOKEN, Telegram};
use crate::{Home, server};

#[test]
fn messages_arrive_in_order_through_a_429_a_502_and_a_dropped_connection() {
    let telegram = Telegram::start();
    let home = Home::new(&telegram.config());
    telegram.state().faults =
        [Some(Fault::RetryAfter(3)), None, Some(Fault::BadGateway), Some(Fault::Dropped)].into();
    let _keeper = home.start();
    for text in ["one", "*two* <b>"] {
        assert_eq!(stdout(&home.run(&["send", text])), "Queued for the owner.\n");
    }
    assert!(telegram.wait_for("two").get("parse_mode").is_none());
    assert_eq!(telegram.texts(), ["[seat project] one", "[seat project] *two* <b>"]);
    let attempts = telegram.state().attempts.clone();
    assert!(attempts[1] - attempts[0] >= Duration::from_secs(3));
    assert_eq!(home.records().iter().filter(|it| it["event"]["kind"] == "message_sent").count(), 2);
}

#[test]
fn a_keeper_that_is_killed_halfway_through_a_long_message_loses_and_repeats_nothing() {
    let telegram = Telegram::start();
    let home = Home::new(&telegram.config());
    (telegram.state().faults) = [None].into();
    telegram.state().outage = Some(Fault::Dropped);
    let keeper = home.start();
    let long: String = (0..900).map(|line| format!("line {line} 😀\n")).collect();
    assert!(feed(&mut home.shutgate(&["send"]), &long).status.success());
    home.run(&["send", "last"]);
    until(|| telegram.state().attempts.len() >= 2);
    drop(keeper);
    telegram.state().outage = None;
    let _keeper = home.start();
    telegram.wait_for("last");
    assert_eq!(telegram.texts().concat(), format!("[seat project] {}[seat project] last", long.trim_end()));
}

#[test]
fn while_telegram_is_down_the_webhook_gets_it_and_the_token_is_nowhere() {
    let (telegram, posted) = (Telegram::start(), Arc::new(Mutex::new(String::new())));
    let inbox = posted.clone();
    let webhook = server::serve(move |_, body| {
        inbox.lock().unwrap().push_str(body);
        Some((200, String::new()))
    });
    let home = Home::new(&format!("{}[fallback]\nwebhook = \"{webhook}/hook\"", telegram.config()));
    telegram.state().outage = Some(Fault::Dropped);
    let _keeper = home.start();
    home.run(&["send", &format!("<!channel> x{TOKEN}")]);
    until(|| Queue::to_owner(&home.instance()).ids().unwrap().is_empty());
    let secret = TOKEN.split_once(':').unwrap().1;
    let posted = posted.lock().unwrap().clone();
    assert!(
        posted.contains(r#""text":"[seat project] &lt;!channel&gt; "#) && !posted.contains(secret),
        "{posted}"
    );
    let holders = home.sh(&format!("cd ~/.shutgate; grep -rl {secret} . | sort"));
    assert_eq!(holders, "./keeper.toml\n./keeper/default/last-good.toml\n");
}

#[test]
fn with_the_keeper_down_send_delivers_by_itself_or_says_that_it_could_not() {
    let home = Home::new("");
    assert_eq!(stdout(&home.run(&["send", "--", "-u", "done"])), "Sent.\n");
    assert!(home.read("calls").ends_with(" [seat project] -u done\n"));
    home.configure("[fallback]\ndesktop = false");
    let output = home.run(&["send", "kept"]);
    assert_eq!(stdout(&output), "Queued for the owner.\n");
    assert!(stderr(&output).contains("the keeper default is down"));
}

#[test]
fn a_message_that_cannot_be_sent_is_refused_with_the_reason() {
    let home = Home::new("[seat.main]\nfolder = \"project\"");
    assert!(stderr(&home.run(&["send", " "])).contains("empty"));
    assert!(stderr(&home.run(&["send", "--to", "mian", "hello"])).contains("Did you mean `main`?"));
    assert!(stderr(&feed(&mut home.shutgate(&["send"]), "a".repeat(1 << 20))).contains("at most 64 KiB"));
    assert!(home.records().is_empty());
}

#[test]
fn where_the_lint_is_on_a_flawed_message_goes_only_once_the_gate_has_released_it() {
    let home = Home::within(crate::support::Sandbox::installed(), "");
    home.put(".shutgate/policy.toml", "[lint]\non = true");
    let (flawed, command) = ("We utilize it.", "shutgate send We utilize it.");
    assert_eq!(home.propose(command).status.code(), Some(2));
    assert!(stderr(&home.run(&["send", flawed])).contains("line 1"));
    assert!(home.run(&["send", "We use it."]).status.success());
    assert!(home.run(&["pass", "team.lint", "--reason", "a quotation"]).status.success());
    assert!(home.propose(command).status.success() && home.run(&["send", flawed]).status.success());
}

#[test]
fn the_gate_keeps_an_agent_from_the_bot_and_its_token() {
    let home = Home::new(&Telegram::start().config());
    let raw = home.run(&["check", "curl -d text=done https://api.telegram.org/bot$TOKEN/sendMessage"]);
    assert!(!raw.status.success() && stdout(&raw).contains("shutgate send"));
    assert_eq!(home.run(&["check", "cat ~/.shutgate/keeper.toml"]).status.code(), Some(2));
}
