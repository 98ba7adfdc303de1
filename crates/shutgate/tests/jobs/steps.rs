//! `job run`.

use std::os::unix::process::CommandExt;

use super::*;

/// Runs the file, and returns what its steps printed.
#[track_caller]
fn printed(sandbox: &Sandbox, more: &str, status: i32) -> String {
    stdout(&exits(sandbox.run(&format!("job run steps.sh{more}")), status)).replace('\n', " ")
}

#[test]
fn a_rerun_skips_what_finished_and_repeats_what_failed_or_changed() {
    let sandbox = Sandbox::new();
    let file = "p=x\n# step: a\necho a$p$1\n# step: b\necho b\ntest -e go | cat\n# step: c\necho c\n";
    sandbox.put("project/steps.sh", file);
    assert_eq!(printed(&sandbox, "", 1), "ax b ");
    sandbox.put("project/go", "");
    assert_eq!(printed(&sandbox, "", 0), "b c ");
    assert_eq!(printed(&sandbox, "", 0), "");
    let file = file.replace("echo b", "echo B\necho B");
    sandbox.put("project/steps.sh", &file);
    assert_eq!(printed(&sandbox, "", 0), "B B ");
    sandbox.put("project/steps.sh", file.replace("p=x", "p=y"));
    assert_eq!(printed(&sandbox, "", 0), "ay B B c ");
    assert_eq!(printed(&sandbox, " -- 1", 0), "ay1 B B c ");
    assert_eq!(printed(&sandbox, " --fresh -- 1", 0), "ay1 B B c ");
}

#[test]
fn a_step_whose_changed_form_failed_runs_again_when_changed_back() {
    let sandbox = Sandbox::new();
    for (text, status, output) in [("echo a", 0, "a "), ("exit 5", 5, ""), ("echo a", 0, "a ")] {
        sandbox.put("project/steps.sh", format!("# step: a\n{text}"));
        assert_eq!(printed(&sandbox, "", status), output);
    }
}

#[test]
fn a_rerun_after_a_kill_ends_the_orphaned_step_and_repeats_only_that() {
    let sandbox = Sandbox::new();
    let slow = format!("if [ ! -e step ]; then echo $$ > step; {UNTIL_GO}; fi; echo b");
    sandbox.put("project/steps.sh", format!("# step: a\necho a\n# step: b\n{slow}\n"));
    let mut first = sandbox.command(CLI).args(["job", "run", "steps.sh"]).process_group(0).spawn().unwrap();
    let step = sandbox.pid_in("step");
    assert_has(&stderr(&exits(sandbox.run("job run steps.sh"), 1)), "still running");
    first.kill().unwrap();
    first.wait().unwrap();
    assert_eq!(printed(&sandbox, "", 0), "b ");
    assert!(!is_alive(step));
}

#[test]
fn a_stopped_step_has_not_finished_even_if_it_exits_0() {
    let sandbox = Sandbox::new();
    let polite = format!("trap 'exit 0' TERM; echo a; {UNTIL_GO}");
    sandbox.put("project/steps.sh", format!("# step: a\n{polite}\n# step: b\necho b\n"));
    sandbox.ok("job run --detach steps.sh");
    sandbox.ok("job wait steps-1 --until ^a$");
    sandbox.ok("job stop steps-1");
    sandbox.put("project/go", "");
    assert_eq!(printed(&sandbox, "", 0), "a b ");
}

#[test]
fn a_file_reads_as_people_save_it_and_errors_name_the_line() {
    let sandbox = Sandbox::new();
    sandbox.put("project/steps.sh", "\u{feff}#step:a\r\necho a\r\n\r\n# step: b b\r\necho $LINENO");
    assert_eq!(printed(&sandbox, "", 0), "a 5 ");
    for (text, problem) in [
        (&b"echo a"[..], "no steps"),
        (b"# step: a\necho a\n# step: a\n", "line 3: there is already"),
        (b"# step:\n", "line 1: the step has no name"),
        (b"\xff\xfe#\0", "not UTF-8"),
        (b"# step: a\necho $BASH_SOURCE", "use $0"),
    ] {
        sandbox.put("project/steps.sh", text);
        assert_has(&stderr(&exits(sandbox.run("job run steps.sh"), 1)), problem);
    }
}
