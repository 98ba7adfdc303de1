//! `job log` and `job wait`.

use super::*;

#[test]
fn wait_tells_a_milestone_from_an_end_and_a_timeout() {
    let sandbox = Sandbox::new();
    sandbox.start("server", &format!(r"printf 'port \033[1m8080\033[0m\r\n'; {UNTIL_GO}; printf bye"));
    assert_eq!(sandbox.ok(r"job wait server --until ^port.\d+$"), "port 8080\n");
    exits(sandbox.run("job wait server --until bye --timeout 0.05"), 124);
    sandbox.put("project/go", "");
    assert_eq!(sandbox.ok("job wait server --until bye"), "bye\n");
    assert_has(
        &stderr(&exits(sandbox.run("job wait server --until never"), 3)),
        "exited 0, and no line matched",
    );
    sandbox.ok("job wait server");
    exits(sandbox.run("job wait server --until ("), 1);

    sandbox.start("broken", "echo no such table; exit 4");
    assert_has(&stderr(&exits(sandbox.run("job wait broken"), 3)), "exited 4\n  no such table");
}

#[test]
fn a_log_is_appended_but_an_earlier_runs_milestone_does_not_count() {
    let sandbox = Sandbox::new();
    for word in ["ready", "crashed"] {
        sandbox.start("again", &format!("echo {word}"));
        sandbox.ok("job wait again");
    }
    exits(sandbox.run("job wait again --until ready"), 3);
    assert_eq!(sandbox.read(".local/state/shutgate/jobs/again.log"), "ready\ncrashed\n");
}

#[test]
fn a_milestone_is_found_across_the_edge_of_a_read() {
    let sandbox = Sandbox::new();
    for (name, filler) in [("lines", "x\n"), ("unbroken", "xx")] {
        let filler = filler.repeat((1 << 19) - 2);
        sandbox.put("project/text", format!("{filler}MILESTONE{filler}{filler}\nlast\n"));
        sandbox.start(name, "cat text");
        sandbox.ok(&format!("job wait {name}"));
        sandbox.ok(&format!("job wait {name} --until MILESTONE"));
        assert_eq!(sandbox.ok(&format!("job log {name} -n 1")), "last\n");
    }
}

#[test]
fn output_and_commands_stay_text_on_a_terminal() {
    let sandbox = Sandbox::new();
    let noise = r"printf '\033]0;title\007\033[2J1%%\r100%%\n\033]unended\na\342\200\256b\n'";
    sandbox.start("noisy", &format!("{noise} # \x1b[2J API_TOKEN=hunter2hunter2"));
    sandbox.ok("job wait noisy");
    assert_eq!(sandbox.ok("job log noisy"), "100%\n\na\\u{202e}b\n");
    let listed = sandbox.ok("job list") + &sandbox.ok("job list --json");
    assert!(!listed.contains('\x1b') && !listed.contains("hunter2"), "{listed}");
}

#[test]
fn a_log_that_is_a_link_is_neither_read_nor_written() {
    let sandbox = Sandbox::new();
    sandbox.start("linked", "true");
    sandbox.ok("job wait linked");
    for link in ["ln -sf", "ln -f"] {
        sandbox.sh(&format!("{link} ~/Documents/taxes.pdf ~/.local/state/shutgate/jobs/linked.log"));
        exits(sandbox.run("job log linked"), 1);
        exits(sandbox.run("job start --name linked -- echo more"), 1);
    }
    assert_eq!(sandbox.read("Documents/taxes.pdf"), "text\n");
}

#[test]
fn a_long_log_keeps_its_start_and_its_end_and_is_set_aside_by_the_next_run() {
    use std::os::unix::fs::MetadataExt;
    let sandbox = Sandbox::new();
    let log = sandbox.home.join(".local/state/shutgate/jobs/chatty.log");
    let mib = format!("{}\n", "x".repeat(1023)).repeat(1024);
    let trial = std::fs::File::create(sandbox.put("trial", "")).unwrap();
    if let Err(error) = sys::disk::punch_hole(&trial, 0..1 << 20) {
        return eprintln!("skipped, since this file system has no holes: {error}");
    }
    sandbox.put("project/mib", mib);
    let flood = "for n in $(seq 35); do cat mib; done";
    sandbox.start("chatty", &format!("echo ready; {flood}; echo middle; {flood}; {UNTIL_GO}; echo done"));
    until(|| log.metadata().is_ok_and(|log| log.len() > 70 << 20 && log.blocks() * 512 < 32 << 20));
    assert_eq!(sandbox.ok("job wait chatty --until ready"), "ready\n");
    sandbox.put("project/go", "");
    assert_eq!(sandbox.ok("job wait chatty --until middle|done"), "done\n");
    assert_eq!(sandbox.ok("job log chatty -n 1"), "done\n");

    sandbox.ok("job wait chatty");
    sandbox.start("chatty", "echo again");
    assert_eq!(sandbox.ok("job wait chatty --until ready|again"), "again\n");
    assert_eq!(sandbox.read(".local/state/shutgate/jobs/chatty.log"), "again\n");
    assert!(log.with_extension("log.1").exists());
}
