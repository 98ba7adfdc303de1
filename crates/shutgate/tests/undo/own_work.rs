use serde_json::json;

use crate::support::{Sandbox, feed};
use crate::{Agent, owner, undo};

#[test]
fn what_the_session_wrote_may_be_rewritten_and_removed() {
    let sandbox = Sandbox::installed();
    let agent = Agent::start(&sandbox, "one");
    agent.write("plan.md", "first").unwrap();
    agent.write("plan.md", "second").unwrap();
    agent.edit("plan.md");
    agent.event("SessionStart", json!({"source": "compact"}));
    agent.event("SessionStart", json!({"source": "resume"}));
    agent.runs("mv plan.md moved.md");
    agent.runs("git add moved.md");
    agent.runs("rm moved.md");
    let record = sandbox.records().pop().unwrap();
    assert_eq!((&record["verdict"], &record["outcome"]), (&json!("pass"), &json!("passed")));
    assert!(undo(&sandbox, &[]).contains(record["details"]["undo"].as_str().unwrap()));
    assert_eq!(sandbox.read("project/moved.md"), "secondmore\n");
}

#[test]
fn what_its_programs_made_is_its_own() {
    let sandbox = Sandbox::installed();
    let agent = Agent::start(&sandbox, "one");
    let unseen =
        |script| agent.call("Bash", json!({"command": "generator"}), || drop(sandbox.sh(script))).unwrap();
    unseen("mkdir -p made/deep && echo a > made/deep/a && echo b > made/b");
    agent.write("made/c", "c").unwrap();
    unseen("echo formatted >> made/c");
    agent.runs("rm -r made");
    unseen("echo a > made.txt");
    owner(&sandbox, "echo mine >> made.txt");
    agent.is_asked("rm made.txt");
}

#[test]
fn a_file_that_a_program_made_anew_is_not_born() {
    let sandbox = Sandbox::installed();
    owner(&sandbox, "mkdir notes; echo mine > notes/old");
    let agent = Agent::start(&sandbox, "one");
    let rewritten = "notes/old README.md ../Documents/taxes.pdf .git/index";
    let script =
        format!("for f in {rewritten}; do cat $f > t; mv t $f; done; echo a | tee notes/new >> README.md");
    agent.call("Bash", json!({"command": "formatter"}), || drop(sandbox.sh(&script))).unwrap();
    rewritten.split(' ').for_each(|file| drop(agent.is_asked(&format!("rm {file}"))));
    agent.runs("rm notes/new");
}

#[test]
fn its_own_edits_may_be_discarded_by_name_but_not_swept_away() {
    let sandbox = Sandbox::installed();
    let agent = Agent::start(&sandbox, "one");
    for discard in ["git checkout -- README.md", "git restore README.md"] {
        agent.edit("README.md");
        agent.runs("echo again >> README.md");
        agent.runs(discard);
    }
    agent.edit("README.md");
    agent.write("new.txt", "new").unwrap();
    for sweep in ["git reset --hard", "git checkout .", "git clean -fd"] {
        agent.is_asked(sweep);
    }
}

#[test]
fn a_sweep_asks_even_beside_a_discard_that_names_the_same_file() {
    let sandbox = Sandbox::installed();
    let agent = Agent::start(&sandbox, "one");
    agent.edit("README.md");
    for command in [
        "git checkout -- README.md; git reset --hard",
        "git reset --hard; git checkout -- README.md",
        "git restore README.md || git checkout .",
    ] {
        agent.is_asked(command);
    }
    agent.runs("git checkout -- README.md; git restore README.md");
}

#[test]
fn where_a_host_reports_no_ends_each_call_lasts_until_the_next() {
    let sandbox = Sandbox::installed();
    owner(&sandbox, "echo mine > old");
    let agent = Agent::start(&sandbox, "one");
    let passes = |command: &str| {
        let call = json!({"tool_name": "Bash", "tool_input": {"command": command}});
        feed(&mut sandbox.hook("claude"), agent.payload("PreToolUse", call)).status.success()
    };
    for command in ["echo a > new", "echo b >> new", "echo b >> old", "echo c > new", "rm new"] {
        assert!(passes(command), "{command}");
        sandbox.sh(command);
    }
    assert!(!passes("rm old"));
}

#[test]
fn a_file_counts_as_clean_again_once_it_is_committed() {
    let sandbox = Sandbox::installed();
    owner(&sandbox, "echo mine >> README.md");
    let agent = Agent::start(&sandbox, "one");
    owner(&sandbox, "git commit -qam mine; echo staged >> src/main.rs; git add src");
    agent.edit("README.md");
    agent.runs("git checkout README.md");
    agent.edit("src/main.rs");
    agent.is_asked("git checkout HEAD src/main.rs");
}

#[test]
fn an_edit_by_the_owner_still_asks() {
    let sandbox = Sandbox::installed();
    let agent = Agent::start(&sandbox, "one");
    agent.write("new.txt", "new").unwrap();
    agent.edit("README.md");
    owner(&sandbox, "for file in new.txt README.md src/main.rs owners.txt; do echo mine >> $file; done");
    for _ in 0..2 {
        agent.is_asked("rm new.txt");
        agent.is_asked("rm owners.txt");
        agent.is_asked("git checkout README.md");
        agent.is_asked("git checkout src/main.rs");
        agent.write("new.txt", "over").unwrap_err();
        // Editing on top of it makes nothing the session's.
        ["new.txt", "README.md", "src/main.rs", "owners.txt"].into_iter().for_each(|file| agent.edit(file));
    }
    agent.runs("mv owners.txt renamed.txt");
    agent.is_asked("rm renamed.txt");
}

#[test]
fn another_agents_file_asks_even_if_it_was_made_while_a_call_ran() {
    let sandbox = Sandbox::installed();
    let (agent, other) = (Agent::start(&sandbox, "one"), Agent::start(&sandbox, "two"));
    agent.call("Bash", json!({"command": "sleep 1"}), || other.write("theirs.txt", "text").unwrap()).unwrap();
    agent.is_asked("rm theirs.txt");
    other.runs("rm theirs.txt");
}

#[test]
fn what_was_there_before_never_becomes_its_own() {
    let sandbox = Sandbox::installed();
    owner(
        &sandbox,
        "echo mine >> README.md; mkdir notes ../old; echo mine | tee notes/a loose ../old/b ../c",
    );
    let agent = Agent::start(&sandbox, "one");
    agent.runs("git stash -qu && git stash pop -q");
    agent.edit("README.md");
    agent.runs("mv ../old moved && cp -Rp moved copied");
    agent.write("mine", "text").unwrap();
    agent.runs("mv ../c mine");
    for command in
        ["git checkout README.md", "rm -r notes", "rm loose", "rm -r moved", "rm -r copied", "rm mine"]
    {
        agent.is_asked(command);
    }
}

#[test]
fn a_file_that_it_has_seen_may_be_replaced_but_not_deleted() {
    let sandbox = Sandbox::installed();
    owner(&sandbox, "echo mine | tee read shown counted changed");
    let agent = Agent::start(&sandbox, "one");
    agent.read("read");
    agent.read("changed");
    agent.runs("cat shown; wc counted; cp counted copy");
    owner(&sandbox, "echo more >> changed");
    agent.is_asked("rm read");
    agent.is_asked("echo new > counted");
    agent.is_asked("echo new > changed");
    agent.runs("echo new > shown");
    agent.write("read", "new").unwrap();
    agent.write("read", "newer").unwrap();
    undo(&sandbox, &[]);
    undo(&sandbox, &[]);
    assert_eq!(sandbox.read("project/read"), "mine\n");
}

#[test]
fn a_scratch_repository_that_it_made_may_go() {
    let sandbox = Sandbox::installed();
    let scratch = tempfile::tempdir().unwrap();
    let [own, clone, owners] =
        ["own", "clone", "owners"].map(|name| scratch.path().join(name).display().to_string());
    let commit =
        |repo: &str| format!("cd {repo} && echo a > a && git add a && git commit -qm a && echo b > b");
    owner(&sandbox, &format!("git init -q {owners} && {}", commit(&owners)));
    let agent = Agent::start(&sandbox, "one");
    agent.runs(&format!("git init -q {own} && git clone -q . {clone}"));
    agent.runs(&commit(&own));
    agent.runs(&commit(&clone));
    agent.is_asked(&format!("rm -rf {owners}"));
    agent.runs(&format!("rm -rf {own} {clone}"));
    undo(&sandbox, &[]);
    assert_eq!(sandbox.sh(&format!("cd {own} && git fsck && git log --format=%s && cat b")), "a\nb\n");
}

#[test]
fn without_the_start_note_or_against_the_policy_it_asks() {
    let sandbox = Sandbox::installed();
    let unnoted = Agent { sandbox: &sandbox, session: "unnoted" };
    unnoted.write("a", "text").unwrap();
    unnoted.is_asked("rm a");
    let agent = Agent::start(&sandbox, "one");
    agent.write("b", "text").unwrap();
    for policy in ["[undo]\nown_work = false", "guarded = [\"b\"]"] {
        sandbox.put(".shutgate/policy.toml", policy);
        agent.is_asked("rm b");
    }
}

#[test]
fn a_call_that_never_ran_proves_nothing() {
    let sandbox = Sandbox::installed();
    let agent = Agent::start(&sandbox, "one");
    agent.runs("true");
    let declined = json!({"tool_name": "Bash", "tool_input": {"command": "echo a > a"}});
    assert!(feed(&mut sandbox.hook("claude"), agent.payload("PreToolUse", declined)).status.success());
    owner(&sandbox, "echo mine > a");
    agent.is_asked("rm a");
}

#[test]
fn own_work_beside_what_another_layer_guards_still_asks() {
    let sandbox = Sandbox::installed();
    owner(&sandbox, "mkdir -p docs/keep; echo a > docs/keep/a; git add docs; git commit -qm keep");
    sandbox.put("project/.shutgate/policy.toml", "guarded = ['docs/keep']");
    let agent = Agent::start(&sandbox, "one");
    agent.write("docs/new.md", "new").unwrap();
    agent.is_asked("rm -r docs");
}
