//! `job resume`.

use super::*;

#[test]
fn after_a_reboot_only_what_was_cut_off_starts_again_from_its_unfinished_step() {
    let sandbox = Sandbox::new();
    sandbox.start("done", "true");
    sandbox.ok("job wait done");
    sandbox.start("stopped", UNTIL_GO);
    sandbox.ok("job stop stopped");
    sandbox.put(
        "project/s.sh",
        format!("# step: a\necho a >> ran\n# step: b\necho b$1 >> ran; echo $$ > step; {UNTIL_GO}"),
    );
    sandbox.ok("job run --detach s.sh -- 1");
    let step = sandbox.pid_in("step");
    until(|| pid(&sandbox.record("s-1")["process"]) == step);
    sandbox.reboot("s-1");
    assert_has(&stderr(&exits(sandbox.run("job wait s-1"), 3)), "was cut off");

    assert_has(&sandbox.ok("job resume --dry-run"), "s-1 would be restarted");
    let from_elsewhere = sandbox.sh(&format!("cd ~/Documents; '{CLI}' job resume"));
    assert_has(&from_elsewhere, "other projects: 1 job");
    sandbox.put("project/go", "");
    assert_eq!(sandbox.ok("job resume").lines().count(), 1);
    sandbox.ok("job wait s-1");
    assert_eq!(sandbox.read("project/ran"), "a\nb1\nb1\n");
    exits(sandbox.run("job resume done"), 1);
}

#[test]
fn an_orderly_shutdown_counts_as_a_cut() {
    let sandbox = Sandbox::new();
    sandbox.start("server", &format!("trap 'exit 0' TERM; {UNTIL_GO}"));
    kill(pid(&sandbox.record("server")["supervisor"]), Signal::TERM);
    until(|| sandbox.job("server")["state"] == "cut off");
    assert_has(&sandbox.ok("job resume server"), "server restarted");
    assert_eq!(sandbox.job("server")["state"], "running");
}

#[test]
fn a_script_that_changed_is_not_run() {
    let sandbox = Sandbox::new();
    let text = format!("# step: a\n{UNTIL_GO}\n");
    for (start, name) in [("job run --detach s.sh", "s-1"), ("job start -- sh s.sh", "sh-1")] {
        sandbox.put("project/s.sh", &text);
        sandbox.ok(start);
        until(|| !sandbox.record(name)["process"].is_null());
        sandbox.reboot(name);
        sandbox.put("project/s.sh", "# step: a\ntouch unjudged\n");
        assert_has(&stdout(&exits(sandbox.run(&format!("job resume {name}")), 1)), "s.sh has changed");
        assert_eq!(sandbox.job(name)["state"], "cut off");
    }
    assert!(!sandbox.project.join("unjudged").exists());
}

#[test]
fn a_command_that_would_now_lose_work_is_not_run() {
    let sandbox = Sandbox::new();
    sandbox.start("reset", &format!("{UNTIL_GO}; test -e go && git reset --hard"));
    sandbox.reboot("reset");
    assert_has(&sandbox.ok("job resume --dry-run"), "would be restarted");
    sandbox.put("project/README.md", "a day's work\n");
    let refusal = stdout(&exits(sandbox.run("job resume"), 1));
    assert_has(&refusal, "[work.discard]");
    assert_has(&refusal, "&& shutgate job start --name reset -- sh -c 'while");
}

#[test]
fn a_finished_step_is_not_judged_again_and_only_the_jobs_own_output_may_be_replaced() {
    let sandbox = Sandbox::new();
    let last = format!("echo $$ > step; {UNTIL_GO}; test -e go && echo new > README.md");
    sandbox.put("project/s.sh", format!("# step: a\necho made > src/main.rs\n# step: b\n{last}"));
    sandbox.ok("job run --detach s.sh");
    let step = sandbox.pid_in("step");
    until(|| pid(&sandbox.record("s-1")["process"]) == step);
    sandbox.reboot("s-1");
    sandbox.ok("job resume --dry-run");
    sandbox.put("project/README.md", "a day's work\n");
    assert_has(&stdout(&exits(sandbox.run("job resume"), 1)), "[work.replace]");
}

#[test]
fn what_vanished_with_the_temp_directory_is_named() {
    let sandbox = Sandbox::new();
    let temp = tempfile::tempdir_in("/tmp").unwrap();
    let path = temp.path().canonicalize().unwrap().display().to_string();
    std::fs::write(temp.path().join("watch.sh"), UNTIL_GO).unwrap();
    sandbox
        .sh(&format!("git worktree add -q {path}/tree; cd {path}/tree; '{CLI}' job start -- sh ../watch.sh"));
    sandbox.reboot("sh-1");
    drop(temp);
    let report = stdout(&exits(sandbox.run("job resume --all"), 1));
    for gone in
        [format!("folder {path}/tree"), format!("script {path}/watch.sh"), format!("worktree {path}/tree")]
    {
        assert_has(&report, &format!("{gone} has vanished"));
    }
    sandbox.ok("job stop sh-1");
    assert_has(&sandbox.ok("job resume"), &format!("worktree {path}/tree has vanished"));
}
