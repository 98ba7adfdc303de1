use std::fs;

use crate::support::{Sandbox, stderr};
use crate::{Agent, owner, undo};

#[test]
fn an_approved_reset_or_clean_can_be_undone_and_so_can_the_undo() {
    let sandbox = Sandbox::installed();
    let agent = Agent::start(&sandbox, "one");
    owner(&sandbox, "echo mine > README.md; mkdir notes; echo idea > notes/a");
    agent.runs_approved("git reset -q --hard && git clean -qfd");
    owner(&sandbox, "echo later > README.md");
    let diff = undo(&sandbox, &["--diff"]);
    assert!(diff.contains("-later\n+mine\n") && diff.contains("+idea"), "{diff}");
    let said = undo(&sandbox, &[]);
    assert_eq!(sandbox.sh("cat README.md notes/a"), "mine\nidea\n");
    assert!(stderr(&sandbox.cli(&["undo"])).contains("nothing to undo"));
    let overwritten = said.split_whitespace().last().unwrap();
    assert!(undo(&sandbox, &["--list"]).starts_with(overwritten));
    undo(&sandbox, &[&overwritten[..6]]);
    assert_eq!(sandbox.read("project/README.md"), "later\n");
    assert_eq!(sandbox.sh("find ../.shutgate/undo -perm -g+r -o -perm -o+r"), "");
}

#[test]
fn stashes_and_commits_come_back_after_git_has_forgotten_them() {
    let sandbox = Sandbox::installed();
    let agent = Agent::start(&sandbox, "one");
    let forget = "git reflog expire --expire=now --all; git gc -q --prune=now";
    owner(&sandbox, "for n in 1 2; do echo $n > README.md; echo $n > new; git stash -qum s$n; done");
    let stashes = sandbox.sh("git stash list --format='%H %gs'");
    agent.runs_approved("git stash clear");
    owner(&sandbox, forget);
    undo(&sandbox, &[]);
    assert_eq!(sandbox.sh("git stash list --format='%H %gs'"), stashes);

    owner(
        &sandbox,
        "git switch -qc side; for n in 1 2; do echo $n > f; git add f; git commit -qm c$n; done; git switch -q main",
    );
    agent.runs_approved("git branch -qD side");
    owner(&sandbox, forget);
    assert!(undo(&sandbox, &[]).contains("the branch side"));
    assert_eq!(sandbox.sh("git fsck; git log --format=%s side; git show side~:f"), "c2\nc1\nstart\n1\n");

    owner(&sandbox, "git switch -q side");
    agent.runs_approved("git reset -q --hard main");
    assert!(undo(&sandbox, &[]).contains("the branch undo-"));
}

#[test]
fn where_no_copy_can_be_made_it_asks_and_says_so() {
    let sandbox = Sandbox::installed();
    sandbox.put(".shutgate/policy.toml", "[undo]\ncopy_mib = 1");
    let agent = Agent::start(&sandbox, "one");
    agent.runs("head -c 1100000 /dev/zero > large; echo a > small");
    assert!(
        agent.is_asked("rm large").contains("There will be no undo: a copy would pass the bound of 1 MiB")
    );
    sandbox.put(".shutgate/undo", "a file in the folder's place");
    assert!(agent.is_asked("rm small").contains("There will be no undo"));
}

#[test]
fn equal_contents_are_kept_once_and_the_oldest_copies_go() {
    let sandbox = Sandbox::installed();
    let agent = Agent::start(&sandbox, "one");
    let objects = || fs::read_dir(sandbox.home.join(".shutgate/undo/objects")).unwrap().count();
    for byte in ["a", "a", "b"] {
        agent.write("file", &byte.repeat(400_000)).unwrap();
        agent.runs("rm file");
    }
    assert_eq!((objects(), undo(&sandbox, &["--list"]).lines().count()), (2, 3));
    let store = store::Store::in_home(&sandbox.home);
    undo::prune(&store, &policy::settings::Undo { total_mib: 1, ..Default::default() }).unwrap();
    assert_eq!((objects(), undo(&sandbox, &["--list"]).lines().count()), (1, 1));
    sandbox.sh("cd ../.shutgate/undo/copies; for f in *; do mv $f 1-${f#*-}; done; touch -t 200001010000 ../objects/*");
    Agent::start(&sandbox, "two");
    assert_eq!((objects(), undo(&sandbox, &["--list"]).as_str()), (0, "No copy is saved.\n"));
}

#[test]
fn a_secret_is_restored_but_never_printed() {
    let sandbox = Sandbox::installed();
    let agent = Agent::start(&sandbox, "one");
    owner(&sandbox, "echo COLOUR=hushed > .env");
    agent.runs("cp .env settings");
    agent.runs_approved("rm .env settings");
    let printed = undo(&sandbox, &["--diff"]) + &undo(&sandbox, &["--list"]) + &undo(&sandbox, &[]);
    assert!(printed.contains("a secret file") && !printed.contains("hushed"), "{printed}");
    assert_eq!(sandbox.read("project/.env"), "COLOUR=hushed\n");
}

#[test]
fn nothing_is_restored_into_the_control_plane_or_through_a_link() {
    let sandbox = Sandbox::installed();
    let agent = Agent::start(&sandbox, "one");
    agent.runs("mkdir docs && echo 'mode = \"light\"' > docs/policy.toml");
    agent.runs("rm docs/policy.toml");
    for target in ["../.shutgate", "../Documents"] {
        owner(&sandbox, &format!("rm -r docs; ln -s {target} docs"));
        let id = undo(&sandbox, &["--list"]).lines().last().unwrap()[..8].to_owned();
        assert!(stderr(&sandbox.cli(&["undo", &id])).contains("not restored"));
        assert!(!sandbox.project.join("docs/policy.toml").exists());
    }
    owner(&sandbox, "mkdir -p app/.claude; echo {} > app/.claude/settings.json; echo text > app/a");
    agent.runs_approved("rm -r app");
    assert!(stderr(&sandbox.cli(&["undo"])).contains("settings.json: [control.plane]"));
    assert_eq!(sandbox.sh("find app -type f"), "app/a\n");
}

#[test]
fn a_damaged_copy_overwrites_nothing() {
    let sandbox = Sandbox::installed();
    let agent = Agent::start(&sandbox, "one");
    agent.write("file", "old").unwrap();
    agent.write("file", "new").unwrap();
    sandbox.sh("for f in ../.shutgate/undo/objects/*; do echo bad > $f; done");
    assert!(stderr(&sandbox.cli(&["undo"])).contains("damaged"));
    assert_eq!(sandbox.read("project/file"), "new");
}

#[test]
fn saved_contents_are_not_replaced_by_a_later_copy_unless_they_are_damaged() {
    let sandbox = Sandbox::installed();
    let agent = Agent::start(&sandbox, "one");
    let save = || {
        owner(&sandbox, "echo mine > README.md");
        agent.runs_approved("git reset -q --hard");
        sandbox.sh("cd ../.shutgate/undo/objects; ls -i; cat ./*")
    };
    assert_eq!(save(), save());
    sandbox.sh("for object in ../.shutgate/undo/objects/*; do echo noise > $object; done");
    assert!(save().ends_with("\nmine\n"));
}
