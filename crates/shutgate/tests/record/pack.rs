use audit::{EventKind, Severity};

use crate::*;

/// Records 2 to 5 are in the period, which begins inside a panic window.
fn packed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.put(".shutgate/policy.toml", "mode = \"strict\"\n");
    sandbox.append([
        at("2020-04-30T23:00Z", Record::event(EventKind::PanicOn, Severity::Error, "opened for a release")),
        at("2020-05-01T01:00Z", Record { outcome: Some(Outcome::PanicBypass), ..passed("make release") }),
        at("2020-05-01T02:00Z", stopped("rm -r \x1b[2Jdata", Outcome::Approved, "work.delete", "data")),
        at("2020-05-01T03:00Z", passed("echo middle")),
        at("2020-05-01T04:00Z", passed("echo last")),
        at("2020-05-02T01:00Z", passed("echo after")),
    ]);
    let said = sandbox.ok(&[
        "audit",
        "pack",
        "--since",
        "2020-05-01T00:00Z",
        "--until",
        "2020-05-02T00:00Z",
        "-o",
        "p.tgz",
    ]);
    assert!(said.contains("Packed 4 records"), "{said}");
    sandbox.sh("tar xzf p.tgz");
    sandbox
}

#[test]
fn a_pack_holds_the_period_and_verifies_elsewhere() {
    let sandbox = packed();
    let file = |name: &str| sandbox.read(&format!("project/shutgate-pack/{name}"));
    let counts = ["records.jsonl", "approvals.jsonl", "panic.jsonl"].map(|name| file(name).lines().count());
    assert_eq!(counts, [4, 1, 2]);
    let summary = file("summary.txt");
    assert!(
        summary.contains("opened for a release") && summary.contains("work.delete: 1 approved"),
        "{summary}"
    );
    assert!(!summary.contains('\x1b'));
    assert!(sandbox.sh("cat shutgate-pack/policies/*").contains("strict"));
    let pack = sandbox.project.join("p.tgz");
    assert!(Sandbox::new().ok(&["audit", "verify", pack.to_str().unwrap()]).contains("4 records, 2 to 5"));
    assert!(sandbox.fails(&["audit", "pack", "-o", "p.tgz"]).contains("exists already"));
}

#[test]
fn any_change_to_a_pack_is_found() {
    let sandbox = packed();
    let edit = |script: &str| format!("sed '{script}' records.jsonl > ../x; mv ../x records.jsonl");
    for (change, expected) in [
        ("true".into(), "Intact"),
        (edit("s/middle/centre/"), "record 4 was edited"),
        (edit("1d"), "should begin with record 2"),
        (edit("$d"), "record 5 is cut off"),
        ("echo more >> summary.txt".into(), "summary.txt was changed"),
        ("rm panic.jsonl".into(), "panic.jsonl is missing"),
        ("touch extra".into(), "extra was added"),
        ("rm manifest.json".into(), "no manifest"),
    ] {
        let repack = "COPYFILE_DISABLE=1 tar czf changed.tgz shutgate-pack";
        sandbox.sh(&format!("rm -r shutgate-pack; tar xzf p.tgz; (cd shutgate-pack; {change}); {repack}"));
        let output = sandbox.cli(&["audit", "verify", "changed.tgz"]);
        let said = stdout(&output) + &stderr(&output);
        assert!(
            said.contains(expected) && output.status.success() == (expected == "Intact"),
            "{change}: {said}"
        );
    }
    let whole = std::fs::read(sandbox.project.join("p.tgz")).unwrap();
    for bytes in [&whole[..whole.len() - 4], b"text", b""] {
        sandbox.put("project/cut.tgz", bytes);
        assert!(sandbox.fails(&["audit", "verify", "cut.tgz"]).contains("is damaged, or is not a pack"));
    }
}

#[test]
fn packing_does_not_mend_a_broken_chain() {
    let sandbox = packed();
    sandbox.put(CURRENT, sandbox.read(CURRENT).replace("middle", "centre"));
    assert!(stderr(&sandbox.cli(&["audit", "pack", "-o", "broken.tgz"])).contains("record 4 was edited"));
    assert!(sandbox.fails(&["audit", "verify", "broken.tgz"]).contains("record 4 was edited"));
    assert!(
        sandbox
            .ok(&["audit", "pack", "--until", "2019-01-01", "-o", "none.tgz"])
            .contains("Packed 0 records")
    );
    sandbox.ok(&["audit", "verify", "none.tgz"]);
}

#[test]
fn a_pack_holds_the_policies_that_were_in_force_and_no_others() {
    let sandbox = Sandbox::new();
    let approve = |mode: &str| {
        let (store, text) = (sandbox.store(), format!("mode = \"{mode}\"\n"));
        judge::policies::Approved::read(&store).unwrap().approve(&store, text.as_bytes(), mode).unwrap();
        jiff::Timestamp::now().to_string()
    };
    let [_, since, until, _] = ["light", "balanced", "strict", "paranoid"].map(approve);
    sandbox.ok(&["audit", "pack", "--since", &since, "--until", &until, "-o", "p.tgz"]);
    let packed = sandbox.sh("tar xzf p.tgz; cat shutgate-pack/policies/approved-*");
    assert_eq!(packed, "mode = \"balanced\"\nmode = \"strict\"\n");
}
