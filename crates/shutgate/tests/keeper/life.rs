//! The keeper itself: its config, its instances, its service, and who pages when it stops.

use jiff::SignedDuration;
use keeper::TickContext;
use keeper::outbox::Queue;

use crate::Home;
use crate::calls::until;
use crate::support::{Sandbox, stderr, stdout};
use crate::telegram::{TOKEN, Telegram};

#[test]
fn a_broken_edit_is_told_and_the_last_good_config_holds_even_across_a_restart() {
    let telegram = Telegram::start();
    let home = Home::new(&telegram.config());
    let keeper = home.start();
    until(|| home.instance().path("last-good.toml").exists());
    home.configure(&format!("[telegram]\ntoken = \"1:a\"\nowner = \"{TOKEN}\""));
    let alert = telegram.wait_for("keeper.toml, line 3").to_string();
    assert!(!alert.contains(TOKEN) && !stderr(&home.run(&["seat", "list"])).contains(TOKEN));
    drop(keeper);
    let _keeper = home.start();
    home.run(&["send", "still here"]);
    telegram.wait_for("still here");
    home.configure(&telegram.config());
    telegram.wait_for("keeper config: recovered");
}

#[test]
fn a_command_aimed_at_an_instance_that_is_down_names_those_that_are_up() {
    let home = Home::new("[seat.a]\nfolder = \"project\"");
    let _night = home.start_instance("night");
    assert!(stderr(&home.run(&["keeper", "run", "--instance", "night"])).contains("running already"));
    for args in
        [&["keeper", "status"][..], &["seat", "start", "a"], &["send", "--instance", "nihgt", "hello"]]
    {
        let output = home.run(args);
        assert!(
            !output.status.success() && (stdout(&output) + &stderr(&output)).contains("is down. Up: night")
        );
    }
    assert!(stdout(&home.run(&["seat", "list"])).contains("its keeper is down"));
}

#[test]
fn two_stops_in_a_minute_are_a_storm_unless_a_person_made_them() {
    let telegram = Telegram::start();
    let home = Home::new(&telegram.config());
    for _ in 0..2 {
        let _keeper = home.start();
        assert!(seats::is_beating(home.instance().store(), jiff::Timestamp::now()));
        assert!(home.run(&["keeper", "stop"]).status.success());
        assert!(!seats::is_beating(home.instance().store(), jiff::Timestamp::now()));
    }
    drop(home.start());
    drop(home.start());
    assert!(telegram.texts().is_empty() && Queue::to_owner(&home.instance()).ids().unwrap().is_empty());
    let _keeper = home.start();
    telegram.wait_for("restart storm");
}

#[test]
fn the_timer_revives_a_dead_keeper_and_pages_after_fifteen_minutes() {
    let telegram = Telegram::start();
    let home = Home::new(&telegram.config());
    let (instance, start) = (home.instance(), jiff::Timestamp::now());
    let restarts_at = |minutes| {
        let now = start + SignedDuration::from_mins(minutes);
        let (tick, mut restarted) = (
            TickContext { now, ..TickContext::now(&instance, keeper::config::load(&instance).unwrap()) },
            false,
        );
        keeper::daemon::revive(&tick, || {
            restarted = true;
            Ok(())
        })
        .unwrap();
        (restarted, telegram.texts().len())
    };
    drop(home.start());
    assert_eq!([0, 5, 19, 20, 21].map(restarts_at), [(false, 0), (true, 0), (true, 0), (true, 1), (true, 1)]);
    assert!(telegram.texts()[0].contains("has been down since"));
    home.run(&["keeper", "stop"]);
    assert_eq!(restarts_at(300), (false, 1));
}

#[test]
#[cfg(target_os = "linux")]
fn install_writes_the_units_and_stop_and_uninstall_undo_it() {
    assert!(stderr(&Home::new("").run(&["keeper", "install"])).contains("First run: shutgate setup"));
    let home = Home::within(Sandbox::installed(), "");
    assert!(home.run(&["keeper", "install", "--no-start"]).status.success());
    let unit = home.read(".config/systemd/user/shutgate-keeper-default.service");
    assert!(
        unit.contains(&format!("ExecStart=\"{}/.shutgate/bin/shutgate\"", home.home.display())),
        "{unit}"
    );
    assert!(stdout(&home.run(&["doctor"])).contains("FAIL  keeper.up"));
    assert!(home.run(&["keeper", "revive"]).status.success());
    let mut starting =
        home.shutgate(&["keeper", "start"]).stdout(std::process::Stdio::null()).spawn().unwrap();
    until(|| home.read("calls").contains("enable"));
    let _keeper = home.start();
    starting.wait().unwrap();
    assert!(home.run(&["keeper", "uninstall"]).status.success());
    assert_eq!(
        home.read("calls").replace("systemctl --user ", "").replace("shutgate-", "").replace("-default", ""),
        "restart keeper.service\ndaemon-reload\nenable --now keeper.service revive.timer\n\
         disable --now revive.timer keeper.service\n"
    );
    assert_eq!(home.sh("ls ~/.config/systemd/user"), "");
}

#[test]
fn a_policy_that_requires_the_keeper_passes_calls_only_while_it_beats() {
    let home = Home::within(Sandbox::installed(), "");
    home.put(".shutgate/policy.toml", "require_keeper = true");
    let passes = || home.propose("ls").status.success();
    assert!(!passes());
    let _keeper = home.start();
    assert!(passes());
    home.run(&["keeper", "stop"]);
    assert!(!passes());
}

#[test]
fn doctor_says_which_threshold_fires_first_and_why_messages_wait() {
    let telegram = Telegram::start();
    let seats = "[seat.large]\nfolder = \"project\"\nwindow = 1000000\n[seat.early]\nfolder = \"project\"\nwarn_at = 50\nhand_off_at = 60";
    let home = Home::new(&format!("{}{seats}", telegram.config().replace("owner = ", "owner = 9")));
    assert!(stderr(&home.run(&["send", "hello"])).contains("chat not found"));
    let report = stdout(&home.run(&["doctor"]));
    for line in [
        "large: first the host compacts at 36%, then the keeper warns at 80%",
        "early: first the keeper warns at 50%, then the keeper hands off at 60%, then the host compacts",
        "1 message cannot be delivered: Telegram answered: Bad Request: chat not found",
    ] {
        assert!(report.contains(line), "{report}");
    }
}
