//! What comes from the owner: presses of buttons, and messages.

use keeper::outbox::{Party, Queue};
use serde_json::json;

use crate::Home;
use crate::calls::until;
use crate::support::{Sandbox, feed};
use crate::telegram::{OWNER, Telegram};

const STRANGER: i64 = 666;
/// Only ever put to the hook, which does not run it.
const NEEDS_APPROVAL: &str = "rm ~/Documents/taxes.pdf";

#[test]
fn a_button_counts_only_from_the_owner_and_only_once() {
    let telegram = Telegram::start();
    let home = Home::within(Sandbox::installed(), &telegram.config());
    let (_keeper, store) = (home.start(), store::Store::in_home(&home.home));
    until(|| approval::requests::any_channel_is_up(&store).unwrap());
    let payload = home.payload("Bash", json!({"command": NEEDS_APPROVAL})).to_string();
    let ask = || {
        let (mut hook, payload) = (home.hook("claude"), payload.clone());
        std::thread::spawn(move || feed(&mut hook, payload).status.code())
    };

    let first = ask();
    let offer = telegram.wait_for(NEEDS_APPROVAL);
    telegram.press(STRANGER, &offer, "Allow once");
    telegram.settle();
    assert!(!first.is_finished() && telegram.state().answers.is_empty());
    telegram.press(OWNER, &offer, "Allow once");
    assert_eq!(first.join().unwrap(), Some(0));
    assert!(
        home.records().iter().any(|it| it["outcome"] == "approved" && it["details"]["channel"] == "telegram")
    );

    let second = ask();
    until(|| telegram.texts().len() == 2);
    telegram.press(OWNER, &offer, "Allow once");
    telegram.settle();
    assert_eq!(telegram.state().answers[1], "No longer waiting for an answer");
    let offer = telegram.state().sent[1].clone();
    telegram.press(OWNER, &offer, "Deny");
    assert_eq!(second.join().unwrap(), Some(2));
}

#[test]
fn what_the_owner_writes_survives_downtime_and_reaches_its_seat_once() {
    let telegram = Telegram::start();
    let seats = "[seat.main]\nfolder = \"gone\"\nrole = \"orchestrator\"\n[seat.docs]\nfolder = \"gone\"";
    let home = Home::new(&format!("{}{seats}", telegram.config()));
    let waiting = |seat| -> Vec<String> {
        let messages = Queue::to_seat(&home.instance(), seat).messages().unwrap().into_iter();
        messages.filter(|message| message.from == Party::Owner).map(|message| message.text).collect()
    };
    telegram.write(OWNER, "while it was down");
    telegram.write(STRANGER, "from a stranger");
    let keeper = home.start();
    telegram.settle();
    drop(keeper);
    telegram.write(OWNER, "@docs after the kill");
    let _keeper = home.start();
    telegram.settle();
    // After a quiet week Telegram starts its ids anew.
    until(|| home.instance().load::<keeper::inbox::InboxState>().unwrap().offset.is_none());
    telegram.state().last_id = 7;
    telegram.write(OWNER, "/status");
    telegram.wait_for("docs: dark (cannot start: its folder");
    assert_eq!(
        (waiting("main"), waiting("docs")),
        (vec!["while it was down".into()], vec!["after the kill".into()])
    );
}

#[test]
fn an_alert_goes_to_the_orchestrator_first_and_to_the_sentinel_too() {
    let telegram = Telegram::start();
    let seat = |name, role| format!("[seat.{name}]\nfolder = \"gone\"\nrole = \"{role}\"\n");
    let seats =
        [seat("main", "orchestrator"), seat("guard", "sentinel"), seat("docs", "specialist")].concat();
    let home =
        Home::new(&format!("{}{seats}[watch.w]\nkind = \"command\"\nrun = \"false\"", telegram.config()));
    let copy = |seat| {
        Queue::to_seat(&home.instance(), seat)
            .messages()
            .unwrap()
            .into_iter()
            .find(|it| it.text.starts_with("w: failed"))
    };
    let _keeper = home.start();
    until(|| copy("guard").is_some());
    home.run(&["send", "overtakes"]);
    telegram.wait_for("overtakes");
    assert!(copy("docs").is_none() && !telegram.texts().concat().contains("w: failed"));
    Queue::to_seat(&home.instance(), "main").remove(&copy("main").unwrap().id).unwrap();
    telegram.wait_for("w: failed");
}
