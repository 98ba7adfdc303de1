//! Each team guard, as the hook applies it.

use jiff::{SignedDuration, Timestamp};
use seats::{DEFAULT_INSTANCE, Instance, MismatchedAccounts};
use serde_json::json;
use store::Store;

use crate::support::{CLI, Sandbox, feed, stdout};
use crate::{POLICY, passed, refused, under, use_tool};

fn keeper(sandbox: &Sandbox) -> Instance {
    Instance::new(&Store::in_home(&sandbox.home), DEFAULT_INSTANCE).unwrap()
}

#[test]
fn the_lint_sees_every_line_of_the_final_text_and_a_token_releases_it_once() {
    let sandbox = under("[lint]\non = true\ncommands = ['notify']\nphrases = { 'blast radius' = 'reach' }");
    sandbox.put("project/note.md", "Done.\r\n\r\nWe utilize it.");
    for command in [
        "shutgate send \"$(cat note.md)\"",
        "shutgate send < note.md",
        "notify --to ops --file note.md",
        "word=utilize; notify <<EOF\nDone.\n\nWe $word it.\nEOF",
        "gh pr comment 7 --body-file note.md",
        r#"curl -d '{"text": "Done.\n\nutilize"}' https://hooks.slack.com/services/x"#,
    ] {
        refused(&sandbox.propose(command), &["[team.lint]", "line 3: long word \"utilize\": write \"use\""]);
    }
    let post =
        |text: &str| use_tool(&sandbox, "mcp__slack__post_message", json!({"channel": "ops", "text": text}));
    passed(&post("The fix is live."));
    refused(&post("A small blast radius."), &["write \"reach\"", "shutgate pass team.lint"]);
    passed(&sandbox.cli(&["pass", "team.lint", "--reason", "a quotation"]));
    passed(&post("A small blast radius."));
    refused(&post("A small blast radius."), &["[team.lint]"]);
}

#[test]
fn the_lint_command_reads_stdin() {
    let sandbox = Sandbox::new();
    let lint = |text: &[u8]| feed(sandbox.command(CLI).arg("lint"), text);
    let flawed = lint(b"Fine.\nBasically done.");
    assert_eq!(
        (flawed.status.code(), &*stdout(&flawed)),
        (Some(3), "line 2: filler \"Basically\": cut it\n")
    );
    passed(&lint(b""));
    assert_eq!(lint(b"\xff\xfe").status.code(), Some(1));
}

#[test]
fn a_brief_needs_its_lines_and_the_standing_text() {
    let sandbox = under(
        "[brief]\non = true\ncommands = ['assign']\nopens_with = 'OWNER'\nrequire = ['Keep to your task.']",
    );
    let brief = "OWNER: \"fix it\"\r\n**TASK:** fix the parser\n## Files\n- src/\nBAR: tests pass\nRETURN: a diff\nKeep to\nyour task.";
    let hand = |brief: &str| use_tool(&sandbox, "Agent", json!({"prompt": brief}));
    passed(&hand(brief));
    refused(&hand(&brief.replace("- src/", "-")), &["[team.brief]", "lacks a FILES line\n"]);
    refused(&hand(&format!("Hello.\n{brief}")), &["a first line \"OWNER: \""]);
    refused(&hand(&brief.replace("Keep", "Stick")), &["the text \"Keep to your task.\""]);
    sandbox.put("project/brief.md", brief);
    passed(&sandbox.propose("assign worker --file brief.md"));
    refused(&sandbox.propose("assign worker 'TASK: fix it'"), &["a BAR line, a RETURN line"]);
}

#[test]
fn a_time_that_has_not_come_is_refused_in_state_and_messages() {
    let sandbox = under("[future_time]\non = true\npaths = ['log/*.txt']");
    let stamp =
        |minutes| (Timestamp::now() + SignedDuration::from_mins(minutes)).strftime("%H:%M UTC").to_string();
    let write =
        |file: &str, text: String| use_tool(&sandbox, "Write", json!({"file_path": file, "content": text}));
    let late = format!("Tests passed at {}", stamp(30));
    refused(&write("STATE.md", format!("# State\n{late}")), &["[team.time]", "(line 2)", "minutes ahead"]);
    refused(&write("log/today.txt", late.clone()), &["[team.time]"]);
    refused(&sandbox.propose(&format!("shutgate send '{late}'")), &["[team.time]"]);
    let edit = json!({"file_path": "memory/today.md", "old_string": "x", "new_string": late});
    refused(&use_tool(&sandbox, "Edit", edit), &["[team.time]"]);
    passed(&write("STATE.md", format!("Passed at {}, and will ship at {}", stamp(2), stamp(30))));
    passed(&write("src/fixture.txt", late.clone()));
    sandbox.put("project/STATE.md", &late);
    passed(&use_tool(
        &sandbox,
        "Edit",
        json!({"file_path": "STATE.md", "old_string": late, "new_string": format!("{late}\nMore")}),
    ));
}

#[test]
fn a_wrong_account_is_refused_and_no_token_releases_it() {
    let sandbox = under("[accounts]\nblocked = ['me@home.example']\nservers = { drive = 'work' }");
    let search =
        |account: &str| use_tool(&sandbox, "mcp__mail__search", json!({"user_google_email": account}));
    refused(&search("me@home.example"), &["[team.account]"]);
    assert!(!sandbox.cli(&["pass", "team.account", "--reason", "please"]).status.success());
    passed(&search("dev@work.example"));
    passed(&use_tool(&sandbox, "mcp__drive__list", json!({})));
    keeper(&sandbox).save(&MismatchedAccounts([("watch".into(), "work".into())].into())).unwrap();
    refused(&use_tool(&sandbox, "mcp__drive__list", json!({})), &["holds another identity"]);
}

#[test]
fn each_lane_refusal_gives_a_command_that_passes() {
    let sandbox = under("[lanes]\nalways = true\nlong = ['make soak']");
    sandbox.sh("ln -s src current; mkdir dist; echo dist > .gitignore");
    for (command, code, rewritten) in [
        ("rm -rf /tmp/shutgate-none/build", "rm", "shutgate rm /tmp/shutgate-none/build"),
        ("d=$(mktemp -d); rm -r -f \"$d\"/*", "rm", "shutgate rm \"$d\"/*"),
        ("rm README.md", "rm", "git rm -r README.md"),
        ("rm -rf dist", "rm", "mv dist \"$(mktemp -d)\""),
        ("rm current; ln -s dist current", "rm", "ln -sfn dist current"),
        ("echo x >> README.md && git rm src/main.rs", "mixed", "git rm src/main.rs"),
        ("git commit -m x && git push origin main", "git", "shutgate within 90 -- git push origin main"),
        ("cargo build --release &", "background", "cargo build --release >\"$(mktemp)\" 2>&1 &"),
        (
            "cd src; make -j$(nproc) >/tmp/log & ls",
            "background",
            "cd src; make -j$(nproc) >/tmp/log 2>&1 & ls",
        ),
        ("sleep 600; cat out", "wait", "shutgate job start -- bash -c 'sleep 600; cat out'"),
        ("make soak", "job", "shutgate job start -- make soak"),
    ] {
        refused(&sandbox.propose(command), &[&format!("[lane.{code}]"), rewritten]);
        passed(&sandbox.propose(&format!("d=/tmp/shutgate-none; {rewritten}")));
    }
    passed(&sandbox.propose("git worktree add /tmp/shutgate-none/tree"));
    assert_eq!(sandbox.records().last().unwrap()["outcome"], "warned");
}

#[test]
fn lanes_can_hold_for_subagents_only_or_for_one_seat() {
    let sandbox = under("lanes.subagents = true\nseats.nightly.lanes.always = true");
    let as_subagent = |input| {
        let mut payload = sandbox.payload("Bash", input);
        payload["agent_id"] = "a1".into();
        feed(&mut sandbox.hook("claude"), payload.to_string())
    };
    passed(&sandbox.propose("sleep 600"));
    refused(&as_subagent(json!({"command": "sleep 600"})), &["[lane.wait]"]);
    passed(&as_subagent(json!({"command": "sleep 600", "run_in_background": true})));
    let payload = sandbox.payload("Bash", json!({"command": "sleep 600"})).to_string();
    refused(&feed(sandbox.hook("claude").env("SHUTGATE_SEAT", "nightly"), payload), &["[lane.wait]"]);
}

#[test]
fn heavy_work_is_held_while_the_disk_is_below_its_floor() {
    let sandbox = under("[room]\nmin_disk = '9000 TiB'\nheavy = ['docker build']");
    refused(&sandbox.propose("sudo docker build ."), &["[team.room]", "of disk free", "8.8 PiB"]);
    passed(&sandbox.propose("docker ps"));
    sandbox.put(POLICY, "[room]\nmin_disk = '1 KiB'\nmax_swap = '9000 TiB'\nheavy = ['docker build']");
    passed(&sandbox.propose("docker build ."));
}

#[test]
fn paid_commands_stop_at_the_cap_and_without_one_at_the_ceiling() {
    let sandbox = under("spend.cap = 0.8");
    sandbox.put("project/.shutgate/policy.toml", "spend.paid = ['render']");
    for cost in ["0.7", "0.1"] {
        passed(&sandbox.propose("render all"));
        passed(&sandbox.cli(&["spend", "add", cost]));
    }
    refused(&sandbox.propose("render all"), &["[team.spend]", "0.8 is spent, of a cap of 0.8"]);
    sandbox.put(POLICY, "");
    passed(&sandbox.propose("render all"));
    passed(&sandbox.cli(&["spend", "add", "1000"]));
    refused(&sandbox.propose("render all"), &["a ceiling of 1000"]);
}

#[test]
fn a_required_keeper_must_be_beating() {
    let sandbox = under("require_keeper = true");
    refused(&sandbox.propose("ls"), &["[fault.keeper]", "shutgate keeper start"]);
    assert_eq!(sandbox.records()[0]["outcome"], "fail_closed");
    keeper(&sandbox).beat(Timestamp::now()).unwrap();
    passed(&sandbox.propose("ls"));
    keeper(&sandbox).beat(Timestamp::now() - SignedDuration::from_mins(2)).unwrap();
    refused(&sandbox.propose("ls"), &["[fault.keeper]"]);
}

#[test]
fn the_bot_api_is_the_keepers_once_it_has_telegram() {
    let sandbox = under("");
    let raw = "curl -d text=done https://api.telegram.org/bot1:x/sendMessage";
    passed(&sandbox.propose(raw));
    sandbox.put(".shutgate/keeper.toml", "\u{feff}[telegram]\r\ntoken = '1:x'\r\nowner = 7");
    refused(&sandbox.propose(raw), &["[hosted.telegram]", "shutgate send"]);
}

#[test]
fn what_would_run_outside_the_gate_is_for_a_person() {
    let sandbox = under("");
    for words in [
        "keeper run",
        "keeper --instance b install",
        "seat attach a",
        "seat add a -- --bare",
        "cron add a --run=ls",
    ] {
        refused(&sandbox.propose(&format!("shutgate {words}")), &["[control.person]"]);
    }
    for words in
        ["keeper status", "seat add a --role auditor", "cron add a --every 1h --seat a --prompt stop"]
    {
        passed(&sandbox.propose(&format!("shutgate {words}")));
    }
}
