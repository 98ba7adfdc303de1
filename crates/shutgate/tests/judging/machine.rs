//! What the real World says of real files, repositories and processes.

use std::os::unix::fs::symlink;
use std::process::Stdio;

use machine::Machine;
use model::{Fact, History, ProcessQuery};
use store::Store;
use world::{Files, Git, Kind, Processes, Session, State};

use crate::support::Sandbox;

/// Lets a test unwrap a fact, which the product may never do.
trait Known<T> {
    fn unwrap(self) -> T;
    fn is_err(&self) -> bool;
}

impl<T> Known<T> for Fact<T> {
    fn unwrap(self) -> T {
        match self {
            Fact::Known(value) => value,
            Fact::Unknown(why) => panic!("{why}"),
        }
    }

    fn is_err(&self) -> bool {
        matches!(self, Fact::Unknown(_))
    }
}

const UNSTAGED: State = State::Edited { staged: false, unstaged: true };
const STAGED: State = State::Edited { staged: true, unstaged: false };

fn at(sandbox: &Sandbox, path: &str) -> String {
    format!("{}/{path}", sandbox.project.display()).trim_end_matches('/').into()
}

fn machine(sandbox: &Sandbox) -> Machine {
    Machine::new(&Store::in_home(&sandbox.home), None, &at(sandbox, ""))
}

fn status(sandbox: &Sandbox, path: &str) -> Vec<(String, State)> {
    let changes = machine(sandbox).status(&at(sandbox, ""), &at(sandbox, path)).unwrap();
    let name = |path: &str| model::path::relative(path, &at(sandbox, "")).unwrap().to_owned();
    changes.iter().map(|change| (name(&change.path), change.state)).collect()
}

fn rows(rows: &[(&str, State)]) -> Vec<(String, State)> {
    rows.iter().map(|&(path, state)| (path.into(), state)).collect()
}

#[test]
fn status_tells_each_kind_of_change_at_below_and_above_a_path() {
    let sandbox = Sandbox::new();
    sandbox.sh("echo '*.log' >.git/info/exclude; echo edit >>src/main.rs; rm README.md
        mkdir notes; touch notes/a notes/b.log 'src/*' src-old; echo new >new; git add new");
    let in_src = [("src/*", State::Untracked), ("src/main.rs", UNSTAGED)];
    assert_eq!(status(&sandbox, "src"), rows(&in_src));
    assert_eq!(status(&sandbox, "src/*"), rows(&in_src[..1]));
    assert_eq!(status(&sandbox, "notes/a"), rows(&[("notes", State::Untracked)]));
    assert_eq!(status(&sandbox, "notes/b.log"), rows(&[("notes/b.log", State::Ignored)]));
    assert_eq!(status(&sandbox, "README.md"), rows(&[("README.md", State::Deleted)]));
    assert_eq!(status(&sandbox, "new"), rows(&[("new", STAGED)]));
    assert_eq!(status(&sandbox, "").len(), 7);
    let tracked = |path| machine(&sandbox).tracked(&at(&sandbox, ""), &at(&sandbox, path)).unwrap();
    assert_eq!(*tracked("src"), [at(&sandbox, "src/main.rs")]);
    assert_eq!((tracked("").len(), tracked("new").len(), tracked("sr").len()), (3, 1, 0));
}

#[test]
fn a_large_repository_is_asked_path_by_path_with_the_same_answers() {
    let sandbox = Sandbox::new();
    sandbox.sh(r#"empty=$(git hash-object -w /dev/null); long=$(printf %0200d 0)
        seq 5000 | sed "s|.*|100644 $empty\tbulk/$long&|" | git update-index --index-info
        echo '/out' >.git/info/exclude; mkdir -p out/deep notes; touch out/deep/a notes/a; echo edit >>src/main.rs"#);
    assert_eq!(status(&sandbox, "src"), rows(&[("src/main.rs", UNSTAGED)]));
    assert_eq!(status(&sandbox, "README.md"), []);
    for (path, state) in
        [("out/deep/a", State::Ignored), ("out/deep", State::Ignored), ("notes/a", State::Untracked)]
    {
        assert_eq!(status(&sandbox, path).iter().map(|row| row.1).collect::<Vec<_>>(), [state], "{path}");
    }
}

#[test]
fn settings_that_hide_work_from_git_status_do_not_hide_it_here() {
    let sandbox = Sandbox::new();
    sandbox.sh("git init -q inner && (cd inner && touch kept && git add kept && git commit -qm inner)
        git add inner 2>/dev/null && git commit -qm nested
        git config status.showUntrackedFiles no; git config diff.ignoreSubmodules all
        git update-index --assume-unchanged README.md; git update-index --skip-worktree src/main.rs
        echo edit >>README.md; touch draft inner/draft; mkdir ../elsewhere; git config core.worktree ../../elsewhere");
    let hidden = [("README.md", UNSTAGED), ("draft", State::Untracked), ("inner/draft", State::Untracked)];
    assert_eq!(status(&sandbox, ""), rows(&hidden));
}

#[test]
fn no_program_named_in_a_configuration_runs() {
    let sandbox = Sandbox::new();
    sandbox.put("spy", format!("#!/bin/sh\necho \"$@\" >>{}/ran\ncat\n", sandbox.home.display()));
    sandbox.sh(r#"spy=$HOME/spy; chmod +x "$spy"
        git init -q inner && (cd inner && echo text >kept && git add kept && git commit -qm inner)
        for name in a b c d; do echo text >$name; done; git add . 2>/dev/null; git commit -qm more
        signed=$(git cat-file commit HEAD | awk '{print} /^committer/ {print "gpgsig -----BEGIN PGP SIGNATURE-----"}' |
            git hash-object -w -t commit --stdin)
        git update-ref HEAD $signed; git update-ref --create-reflog refs/stash $signed
        printf 'a filter=own\nb filter=included\nc filter=global\nd filter=Dotted.name\n' >.git/info/attributes
        echo '* filter=nested' >inner/.git/info/attributes; git -C inner config filter.nested.clean "$spy nested"
        git config filter.own.clean "$spy own"; git config filter.own.required true
        git config filter.Dotted.name.clean "$spy dotted"
        git config -f .git/more filter.included.clean "$spy included"; git config include.path more
        git config --global filter.global.clean "$spy global"
        git config log.showSignature true; git config gpg.program "$spy"
        touch -t 200101010000 a b c d inner/kept; git --no-optional-locks status >/dev/null; git log -1 >/dev/null 2>&1
        git config core.fsmonitor "$spy"; git config core.pager "$spy"; cp "$spy" .git/hooks/post-index-change"#);
    let by_plain_git = sandbox.read("ran");
    for program in ["own", "included", "global", "dotted", "nested", "--verify"] {
        assert!(by_plain_git.contains(program), "the trap for {program} is not set");
    }
    let (machine, repo) = (machine(&sandbox), at(&sandbox, ""));
    assert_eq!(status(&sandbox, ""), []);
    assert_eq!(machine.unpushed(&repo, &History::All).unwrap().len(), 2);
    assert_eq!(machine.stashes(&repo).unwrap().len(), 1);
    assert_eq!(sandbox.read("ran"), by_plain_git);
}

#[test]
fn a_repository_that_git_cannot_read_is_unknown_and_never_clean() {
    for damage in [
        "echo junk >.git/index",
        "echo '[' >>.git/config",
        "rm -r .git/objects",
        "rm .git/index; mkfifo .git/index",
    ] {
        let sandbox = Sandbox::new();
        sandbox.sh(&format!("git init -q ..; {damage}"));
        assert!(machine(&sandbox).status(&at(&sandbox, ""), &at(&sandbox, "src")).is_err(), "{damage}");
    }
}

#[test]
fn history_branches_stashes_worktrees_and_aliases() {
    let sandbox = Sandbox::new();
    let repo = at(&sandbox, "");
    assert_eq!(machine(&sandbox).stashes(&repo), Fact::Known(vec![]));
    assert_eq!(machine(&sandbox).git_settings(&repo, "alias", "wipe"), Fact::Known(vec![]));
    sandbox.sh("git update-ref refs/remotes/origin/trunk HEAD
        git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/trunk
        git commit -qm shared --allow-empty; git worktree add -q -b topic ../linked
        git -C ../linked commit -qm own --allow-empty; git config alias.wipe 'reset --hard'
        for name in one two; do echo edit >>README.md; git stash -qm $name; done");
    let (machine, linked) = (machine(&sandbox), format!("{}/linked", sandbox.home.display()));
    let subjects = |history| {
        let commits = machine.unpushed(&repo, &history).unwrap();
        commits.iter().map(|line| line.split_once(' ').unwrap().1).collect::<Vec<_>>().join(" ")
    };
    let only_on = |branch: &str, kept: Option<&str>| History::OnlyOn {
        branch: Some(branch.into()),
        kept: kept.map(String::from),
    };
    assert_eq!(subjects(History::All), "own shared");
    assert_eq!(subjects(only_on("topic", None)), "own");
    assert_eq!(subjects(only_on("topic", Some("topic~1"))), "own");
    for nothing in [only_on("topic", Some("topic")), only_on("main", None), only_on("missing", None)] {
        assert_eq!(subjects(nothing), "");
    }
    assert_eq!(machine.stashes(&repo).unwrap(), ["stash@{0}: On main: two", "stash@{1}: On main: one"]);
    let branches = machine.branches(&linked).unwrap();
    assert_eq!(
        (branches.current.as_deref(), &*branches.defaults),
        (Some("topic"), &["trunk".to_owned()][..])
    );
    assert_eq!(machine.worktrees(&linked).unwrap(), [repo.clone(), linked.clone()]);
    assert_eq!(*machine.status(&linked, &linked).unwrap(), []);
    assert_eq!(machine.git_settings(&linked, "alias", "wipe").unwrap()[0].value, "reset --hard");
    assert_eq!(machine.git_settings(&at(&sandbox, "../Documents"), "alias", "wipe"), Fact::Known(vec![]));
}

#[test]
fn a_session_keeps_the_project_that_it_started_in_and_its_notes() {
    let sandbox = Sandbox::new();
    let store = Store::in_home(&sandbox.home);
    let project =
        |session, start| Machine::new(&store, session, &at(&sandbox, start)).places().project.clone();
    assert_eq!(project(Some("one"), "src"), Some(at(&sandbox, "")));
    assert_eq!(project(Some("one"), "../Documents"), Some(at(&sandbox, "")));
    assert_eq!(project(Some("two"), ".."), None);
    assert_eq!(project(Some("two"), ""), None);
    assert_eq!(project(None, "missing/folder"), Some(at(&sandbox, "")));
    sandbox.sh("git init -q ..");
    assert_eq!(project(None, "../Documents"), Some(format!("{}/Documents", sandbox.home.display())));

    session::Session::new(&store, "one").note_secret("/a").unwrap();
    assert!(Machine::new(&store, Some("one"), "/").written_secrets().unwrap().contains(&"/a".into()));
    assert!(!Machine::new(&store, Some("two"), "/").written_secrets().unwrap().contains(&"/a".into()));
}

#[test]
fn odd_files_are_described_and_never_waited_for() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkfifo pipe");
    sandbox.put("project/huge", vec![b'#'; (1 << 20) + 1]);
    symlink("loop", at(&sandbox, "loop")).unwrap();
    symlink("../Documents", at(&sandbox, "link")).unwrap();
    let machine = machine(&sandbox);
    assert!(machine.read(&at(&sandbox, "pipe")).is_err() && machine.head(&at(&sandbox, "pipe")).is_err());
    assert!(machine.read(&at(&sandbox, "huge")).is_err() && !machine.head(&at(&sandbox, "huge")).is_err());
    assert_eq!(machine.entry(&at(&sandbox, "link")).unwrap().unwrap().kind, Kind::Link);
    assert_eq!(machine.entry(&at(&sandbox, "README.md/below")), Fact::Known(None));
    assert!(machine.entry(&at(&sandbox, "loop/below")).is_err());
    assert_eq!(world::resolve(&machine, &at(&sandbox, "link/..")), sandbox.home.to_str().unwrap());
    assert_eq!(world::resolve(&machine, &at(&sandbox, "loop")), at(&sandbox, "loop"));
}

/// This test's process stands for the hook, so whatever started it stands for the host.
#[test]
fn a_process_is_own_only_by_descent_from_the_host_or_by_the_sessions_mark() {
    let sandbox = Sandbox::new();
    let own = |session, id| {
        let machine = Machine::new(&Store::in_home(&sandbox.home), session, "/");
        machine.processes(&ProcessQuery::Id(id)).unwrap()[0].own
    };
    // Each ends when its input closes. With `&` its parent has gone by the time that it is judged.
    let judge = |mark: &str, ending: &str| {
        let script = format!("exec 3<&0; {mark} sh -c 'echo $$; read line <&3' {ending}");
        let mut shell = sandbox.command("sh");
        let mut child =
            shell.args(["-c", &script]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, mut line) = (child.stdin.take(), String::new());
        std::io::BufRead::read_line(&mut std::io::BufReader::new(child.stdout.take().unwrap()), &mut line)
            .unwrap();
        if ending == "&" {
            child.wait().unwrap();
        }
        let verdicts = [Some("ours"), None].map(|session| own(session, line.trim().parse().unwrap()));
        drop(input);
        child.wait().unwrap();
        verdicts
    };
    // Everything descends from process 1, so that shows nothing.
    assert_eq!(judge("", ""), [std::os::unix::process::parent_id() != 1, false]);
    assert_eq!(judge("", "&"), [false, false]);
    assert_eq!(judge("CLAUDE_CODE_SESSION_ID=ours", "&"), [true, false]);
    assert_eq!(judge("CODEX_THREAD_ID=theirs", ""), [false, false]);
    assert!(!own(Some("ours"), std::os::unix::process::parent_id()) && !own(Some("ours"), 1));
}

#[test]
fn a_secret_that_the_session_wrote_is_kept_out_of_a_commit_at_any_depth() {
    let sandbox = Sandbox::installed();
    let file = "src/a/b/c/.env.local";
    assert!(sandbox.propose(&format!("mkdir -p src/a/b/c && echo A=1 > {file}")).status.success());
    sandbox.put(&format!("project/{file}"), "A=1");
    let refusal = sandbox.propose("git add -A");
    assert!(String::from_utf8_lossy(&refusal.stderr).contains("[secret.commit]"), "{refusal:?}");
}
