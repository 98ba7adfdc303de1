//! A restore that fails or is killed does not count, and the next one goes on with it.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::Output;

use crate::calls::{spawn, until};
use crate::support::{CLI, Sandbox, stderr};
use crate::{Agent, newest, undo, undo_fails};

const WHOLE: &str = "README.md data data/a data/large data/z report.md src src/main.rs\n";

/// The session has rewritten `report.md`, and then deleted `data`.
fn with_two_copies() -> Sandbox {
    let sandbox = Sandbox::installed();
    let agent = Agent::start(&sandbox, "one");
    agent.write("report.md", "draft").unwrap();
    agent.write("report.md", "final").unwrap();
    agent.runs("mkdir data && echo a > data/a && head -c 300000 /dev/zero > data/large && echo z > data/z");
    agent.runs("rm -r data");
    sandbox
}

fn listing(sandbox: &Sandbox) -> String {
    sandbox.sh("find . -name .git -prune -o -path './*' -print | cut -c3- | LC_ALL=C sort | xargs")
}

/// Runs `shutgate undo` where the kernel lets no file grow to the size of `data/large`.
fn undo_without_room(sandbox: &Sandbox, prelude: &str, arguments: &str) -> Output {
    let script = format!("{prelude} ulimit -c 0; ulimit -f 100; exec \"$0\" undo {arguments}");
    sandbox.command("sh").args(["-c", &script, CLI]).output().unwrap()
}

#[track_caller]
fn retry_brings_back_only_the_data(sandbox: &Sandbox) {
    undo(sandbox, &[]);
    assert_eq!(listing(sandbox), WHOLE);
    assert_eq!(fs::read(sandbox.project.join("data/large")).unwrap(), vec![0; 300_000]);
    assert_eq!(sandbox.read("project/report.md"), "final");
}

#[test]
fn after_a_write_fails_the_same_copy_is_tried_again() {
    let sandbox = with_two_copies();
    for _ in 0..2 {
        let failed = undo_without_room(&sandbox, "trap '' XFSZ;", "");
        assert_eq!(failed.status.code(), Some(1), "{failed:?}");
        assert!(stderr(&failed).contains("data/large"), "{failed:?}");
        assert_eq!(listing(&sandbox), WHOLE.replace("data/large ", ""));
    }
    // Making room leaves a newer copy, which must not take its turn.
    let agent = Agent::start(&sandbox, "two");
    agent.runs("echo ballast > ballast");
    agent.runs("rm ballast");
    retry_brings_back_only_the_data(&sandbox);
    undo(&sandbox, &[]);
    undo(&sandbox, &[]);
    assert_eq!(sandbox.sh("cat ballast report.md"), "ballast\ndraft");
    assert!(undo_fails(&sandbox, &[]).contains("nothing to undo"));
}

#[test]
fn a_signal_in_the_middle_of_a_file_leaves_what_was_there() {
    let sandbox = with_two_copies();
    let id = newest(&sandbox);
    sandbox.put("project/data/large", "newer");
    assert!(undo_without_room(&sandbox, "", &id).status.signal().is_some());
    assert_eq!(sandbox.read("project/data/large"), "newer");
    if cfg!(target_os = "linux") {
        assert_eq!(listing(&sandbox), WHOLE.replace("data/z ", ""));
    }
    retry_brings_back_only_the_data(&sandbox);
}

#[test]
fn after_kill_9_the_same_copy_is_finished() {
    let sandbox = with_two_copies();
    // With a FIFO in the place of the last file's contents, the restore waits there until it is killed.
    let object = format!("../.shutgate/undo/objects/{}", store::hash::sha256("z\n"));
    sandbox.sh(&format!("mv {object} ../object; mkfifo {object}"));
    let mut restore = spawn(sandbox.command(CLI).arg("undo"));
    until(|| sandbox.project.join("data/large").exists());
    restore.kill().unwrap();
    assert_eq!(restore.wait().unwrap().signal(), Some(9));
    sandbox.sh(&format!("mv ../object {object}; test ! -e data/z"));
    retry_brings_back_only_the_data(&sandbox);
    assert_eq!(sandbox.sh("ls -ld data | cut -c1-10"), sandbox.sh("ls -ld src | cut -c1-10"));
}
