//! Starting and stopping.

use std::os::unix::process::CommandExt;

use super::*;

#[test]
fn a_job_outlives_its_killed_parent_and_its_end_is_recorded_unwatched() {
    let sandbox = Sandbox::new();
    let job = format!("cat; pwd; {UNTIL_GO}; echo late >&2; exit 7");
    let mut agent = sandbox.command("sh");
    agent.args(["-c", r#""$0" job start --name long -- sh -c "$1"; echo $$ > agent; read line"#, CLI, &job]);
    let mut agent = agent.stdin(std::process::Stdio::piped()).process_group(0).spawn().unwrap();
    rustix::process::kill_process_group(as_pid(sandbox.pid_in("agent")), Signal::KILL).unwrap();
    agent.wait().unwrap();

    let row = sandbox.job("long");
    assert_eq!(row["state"], "running");
    let session = rustix::process::getsid(Some(as_pid(pid(&row)))).unwrap();
    assert_ne!(session.as_raw_pid().cast_unsigned(), sys::children::session_leader());
    sandbox.put("project/go", "");
    until(|| sandbox.job("long")["status"] == 7);
    assert_eq!(sandbox.ok("job log long"), format!("{}\nlate\n", sandbox.project.display()));
}

#[test]
fn a_job_holds_none_of_its_callers_pipes() {
    let sandbox = Sandbox::new();
    // The substitution ends only once every copy of its pipe is closed.
    let script = format!("echo $('{CLI}' job start -- sh -c '{UNTIL_GO}' 7>&1)");
    assert_eq!(sandbox.sh(&script), "sh-1\n");
    assert_eq!(sandbox.job("sh-1")["state"], "running");
}

#[test]
fn stop_ends_all_that_the_job_started_and_nothing_else() {
    let sandbox = Sandbox::new();
    sandbox.start("other", UNTIL_GO);
    let deaf = format!("trap '' TERM; echo $$ > deaf; {UNTIL_GO}");
    sandbox.put("project/deaf.sh", deaf);
    sandbox.start("tree", &format!("bash -c 'set -m; sh deaf.sh & wait' & echo $! > child; {UNTIL_GO}"));
    let started = [sandbox.pid_in("deaf"), sandbox.pid_in("child"), pid(&sandbox.job("tree"))];
    sandbox.ok("job stop tree --grace 0.1");
    assert_eq!(started.map(is_alive), [false; 3]);
    assert_eq!(sandbox.job("tree")["state"], "stopped");
    assert_eq!(sandbox.job("other")["state"], "running");
    assert_has(&sandbox.ok("job stop tree"), "already ended");
}

#[test]
fn stop_reaches_what_an_ended_command_left_behind() {
    let sandbox = Sandbox::new();
    sandbox.start("left", &format!("({UNTIL_GO}) & echo $! > child"));
    sandbox.ok("job wait left");
    sandbox.ok("job stop left");
    assert!(!is_alive(sandbox.pid_in("child")));
}

#[test]
fn a_job_whose_supervisor_was_killed_still_runs_and_can_be_stopped() {
    let sandbox = Sandbox::new();
    sandbox.start("alone", UNTIL_GO);
    let supervisor = pid(&sandbox.record("alone")["supervisor"]);
    kill(supervisor, Signal::KILL);
    until(|| !is_alive(supervisor));
    let process = pid(&sandbox.job("alone"));
    assert_has(&sandbox.ok("job resume"), "No job was cut off");
    sandbox.ok("job stop alone");
    assert!(!is_alive(process));
}

#[test]
fn a_reused_pid_is_never_signalled() {
    let sandbox = Sandbox::new();
    let mut stranger = sandbox.command("sh").args(["-c", UNTIL_GO]).process_group(0).spawn().unwrap();
    let started = sys::processes::find(stranger.id()).unwrap().started;
    let this_boot = sys::processes::lasting::boot().unwrap();
    // Early processes can even have the same id and start time in two boots.
    for (name, boot, started) in [("a", &*this_boot, started - 1), ("b", "an earlier boot", started)] {
        sandbox.start(name, UNTIL_GO);
        sandbox.reboot(name);
        sandbox.edit_record(name, |record| {
            record["boot"] = boot.into();
            record["process"] = serde_json::json!({"pid": stranger.id(), "started": started});
            record["supervisor"] = record["process"].clone();
        });
        assert_eq!(sandbox.job(name)["state"], "cut off");
        sandbox.ok(&format!("job stop {name}"));
    }
    sandbox.put("project/go", "");
    assert!(stranger.wait().unwrap().success());
}

#[test]
fn an_agent_stops_only_its_own_sessions_jobs() {
    let sandbox = Sandbox::new();
    exits(sandbox.as_agent("one", &["job", "start", "--name", "ones", "--", "sh", "-c", UNTIL_GO]), 0);
    sandbox.start("persons", UNTIL_GO);
    assert_has(
        &stderr(&exits(sandbox.as_agent("two", &["job", "stop", "ones"]), 1)),
        "another agent session",
    );
    exits(sandbox.as_agent("one", &["job", "stop", "persons"]), 1);
    assert!(["ones", "persons"].iter().all(|name| sandbox.job(name)["state"] == "running"));
    exits(sandbox.as_agent("one", &["job", "stop", "ones"]), 0);
}

#[test]
fn of_parallel_starts_under_one_name_one_wins() {
    let sandbox = Sandbox::new();
    let start =
        || sandbox.cli(&["job", "start", "--name", "one", "--", "sh", "-c", UNTIL_GO]).status.success();
    let won = std::thread::scope(|scope| [(); 4].map(|()| scope.spawn(start)).map(|it| it.join().unwrap()));
    assert_eq!(won.iter().filter(|&&won| won).count(), 1);
}

#[test]
fn bad_input_gets_a_clear_error() {
    let sandbox = Sandbox::new();
    assert_has(&stderr(&exits(sandbox.run("job start -- no-such-program"), 1)), "cannot run no-such-program");
    assert_eq!(sandbox.job("no-1")["status"], 127);
    assert_has(&stderr(&exits(sandbox.run("job log nobody"), 1)), "no job named nobody");
    for line in ["job start true", "within 5 true", "job start --name ../up -- true"] {
        exits(sandbox.run(line), 2);
    }
    exits(sandbox.run("job supervise no-1"), 1);
    sandbox.put(".shutgate/jobs/torn.json", "{");
    let listed = exits(sandbox.run("job list"), 0);
    assert_has(&stderr(&listed), "torn.json: damaged");
    assert_has(&stdout(&listed), "exited 127");
}

#[test]
fn a_job_is_forgotten_a_month_after_its_end() {
    let sandbox = Sandbox::new();
    sandbox.start("old", "true");
    until(|| !is_alive(pid(&sandbox.record("old")["supervisor"])));
    sandbox.edit_record("old", |record| record["end"]["time"] = "2020-01-01T00:00:00Z".into());
    sandbox.start("new", "true");
    exits(sandbox.run("job log old"), 1);
    assert!(!sandbox.home.join(".local/state/shutgate/jobs/old.log").exists());
}
