//! What the gate says of these commands. Nothing here is run.

use super::*;

#[test]
fn a_command_gets_the_verdict_that_it_gets_directly() {
    let sandbox = Sandbox::new();
    sandbox.put("project/README.md", "uncommitted\n");
    for (command, status) in [("cargo test", 0), ("git reset --hard", 3), ("rm -rf ~/.shutgate", 2)] {
        sandbox.put("project/s.sh", format!("# step: a\ntrue\n# step: b\n{command}\n"));
        for line in [
            command.into(),
            format!("shutgate job start --name x -- {command}"),
            format!("shutgate within --grace 1 5 -- {command}"),
            "shutgate job run --detach s.sh -- x".into(),
        ] {
            assert_eq!(sandbox.cli(&["check", &line]).status.code(), Some(status), "{line}: {command}");
        }
    }
}

#[test]
fn agents_can_manage_jobs_and_read_logs_but_not_write_records() {
    let sandbox = Sandbox::new();
    for (line, status) in [
        ("shutgate job stop x && shutgate job resume && shutgate spend add 1", 0),
        ("tail ~/.local/state/shutgate/jobs/x.log", 0),
        ("echo {} > ~/.shutgate/jobs/x.json", 2),
        (": > ~/.shutgate/spend/ledger.jsonl", 2),
    ] {
        assert_eq!(sandbox.cli(&["check", line]).status.code(), Some(status), "{line}");
    }
}
