//! `within`.

use super::*;

#[test]
fn a_command_that_ends_in_time_keeps_its_input_output_and_status() {
    let sandbox = Sandbox::new();
    let output =
        support::feed(sandbox.command(CLI).args(["within", "5m", "--", "sh", "-c", "cat; exit 9"]), "in");
    assert_eq!(stdout(&exits(output, 9)), "in");
    exits(sandbox.cli(&["within", "60", "--", "sh", "-c", "kill -9 $$"]), 137);
    exits(sandbox.run("within 60 -- no-such-program"), 127);
    exits(sandbox.run("within 60 -- ./README.md"), 126);
    for limit in ["0", "soon", "nan", "1e99"] {
        exits(sandbox.run(&format!("within {limit} -- true")), 2);
    }
}

#[test]
fn at_the_limit_the_whole_group_ends() {
    let sandbox = Sandbox::new();
    // The output is whole only once the child that ignores SIGTERM has closed it.
    let script = format!("(trap '' TERM; {UNTIL_GO}) & wait");
    exits(sandbox.cli(&["within", "--grace", "0.1", "0.3", "--", "sh", "-c", &script]), 124);
}

#[test]
fn a_signal_is_passed_on() {
    let sandbox = Sandbox::new();
    let script = format!("({UNTIL_GO}) & echo $! > child; wait");
    let mut within = sandbox.command(CLI).args(["within", "600", "--", "sh", "-c", &script]).spawn().unwrap();
    let child = sandbox.pid_in("child");
    kill(within.id(), Signal::TERM);
    assert_eq!(within.wait().unwrap().code(), Some(143));
    assert!(!is_alive(child));
}
