//! What a later version of Shutgate has stored is named as such, and left as it is.

use crate::support::{Sandbox, stderr};

/// Nothing but its version is known of it.
const LATER: &str = "{\"v\":99,\"shape\":[]}\n";
const UPGRADE: &str = "format 99, which needs a newer Shutgate";

#[test]
fn a_file_of_a_later_version_is_a_clear_error_and_is_kept() {
    for (file, command) in [
        ("auditor/reports/0a0a0a0a.json", "challenge --list"),
        ("auditor/truth.jsonl", "truth list"),
        ("auditor/truth.jsonl", "truth add claim --kind peer_catch --source 1 --key one"),
        ("policies/history.jsonl", "policy history"),
        ("policies/history.jsonl", "policy rollback"),
        ("approved.json", "policy apply"),
        ("factor.json", "factor status"),
        ("install.json", "setup --host claude"),
        ("jobs/build.json", "job start --name build -- true"),
        ("spend/ledger.jsonl", "spend report"),
        ("keeper/default/watches.json", "keeper status"),
        ("undo/copies/1-0a0a0a0a-1.json", "undo 0a0a"),
    ] {
        let (sandbox, file) = (Sandbox::new(), format!(".shutgate/{file}"));
        sandbox.put(&file, LATER);
        let said = sandbox.fails(&command.split(' ').collect::<Vec<_>>());
        assert!(said.contains(UPGRADE) && !said.contains("damaged"), "{command}: {said}");
        assert_eq!(sandbox.read(&file), LATER, "{command}");
    }
}

#[test]
fn a_record_that_waits_to_be_chained_is_left_for_its_own_version() {
    let sandbox = Sandbox::installed();
    let waiting = format!("{{\"cause\":null,\"record\":{}}}", LATER.trim());
    sandbox.put(".shutgate/backlog", &waiting);
    assert!(sandbox.propose("ls").status.success());
    assert_eq!((sandbox.read(".shutgate/backlog"), sandbox.records().len()), (waiting, 1));
}

#[test]
fn the_chain_of_a_later_version_is_not_forked() {
    let sandbox = Sandbox::installed();
    let body = LATER.trim_end_matches(['}', '\n']);
    let line = format!("{body},\"hash\":\"{}\"}}\n", store::hash::sha256(body));
    sandbox.put(crate::CURRENT, &line);
    sandbox.put(".shutgate/audit/head", "2 anything\n");
    assert!(stderr(&sandbox.propose("ls")).contains(UPGRADE));
    assert!(sandbox.fails(&["audit", "verify"]).contains(UPGRADE));
    assert_eq!(sandbox.read(crate::CURRENT), line);
}
