//! Verdicts that turn on what git says of real repositories. The commands are judged, and never run.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{CLI, Sandbox, feed, stdout};

const NOBODY: u32 = 65534;

/// Returns the reasons that `check` gives for `command`.
fn reasons(check: &mut Command, command: &str) -> Vec<Value> {
    let output = feed(check.args(["check", "--jsonl"]), json!({"id": 0, "command": command}).to_string());
    let answer: Value = serde_json::from_str(&stdout(&output)).unwrap();
    answer["reasons"].as_array().unwrap().clone()
}

/// Asserts of each command that it passes, or that the named rule stops it. Each is judged afresh.
#[track_caller]
fn assert_with(check: impl Fn() -> Command, cases: &[(&str, &str)]) {
    for (expected, command) in cases {
        let reasons = reasons(&mut check(), command);
        let is_right = match *expected {
            "pass" => reasons.is_empty(),
            code => reasons.iter().any(|reason| reason["code"] == code),
        };
        assert!(is_right, "expected {expected}: {command}\n{reasons:?}");
    }
}

#[track_caller]
fn assert_verdicts(sandbox: &Sandbox, cases: &[(&str, &str)]) {
    assert_with(|| sandbox.command(CLI), cases);
}

fn with_variable(sandbox: &Sandbox, name: &str, value: &str) -> Command {
    let mut check = sandbox.command(CLI);
    check.env(name, value.replace('~', sandbox.home.to_str().unwrap()));
    check
}

/// Puts a `git` in `directory` that notes its arguments in `~/ran`, then runs the real one.
fn put_spy(sandbox: &Sandbox, directory: &str) {
    sandbox.sh(&format!(
        r#"mkdir -p {directory}; : >~/ran
        printf '#!/bin/sh\necho "$@" >>~/ran\nexec %s "$@"\n' "$(command -v git)" >{directory}/git
        chmod +x {directory}/git"#
    ));
}

fn with_spy(sandbox: &Sandbox) -> Command {
    put_spy(sandbox, "~/conda/bin");
    with_variable(sandbox, "PATH", "~/conda/bin:/usr/bin:/bin")
}

#[test]
fn a_directory_that_git_cannot_open_may_hold_anything() {
    let sandbox = Sandbox::new();
    let locked = "pgdata data/deep dist/db docs 'odd/a\nb'";
    sandbox.sh(&format!(
        r#"mkdir -p {locked}; for it in {locked}; do echo text >"$it/file"; done
        echo dist >.gitignore; echo {{}} >package.json; git add docs .gitignore package.json; git commit -qm more
        cp {CLI} ~/shutgate"#
    ));
    let is_root = sandbox.home.metadata().unwrap().uid() == 0;
    if is_root {
        sandbox.sh(&format!("chown -R {NOBODY} ~/.."));
    }
    sandbox.sh(&format!("chmod 0 {locked}"));
    let check = || {
        let mut check = sandbox.command(sandbox.home.join("shutgate"));
        if is_root {
            check.uid(NOBODY).gid(NOBODY);
        }
        check
    };
    let cases = [
        ("work.delete", "sudo rm -rf pgdata"),
        ("work.delete", "sudo rm -rf pgdata/*"),
        ("work.delete", "sudo rm -rf data"),
        ("work.delete", "sudo rm -rf dist"),
        ("work.delete", "sudo rm -rf docs"),
        ("work.delete", "sudo rm -rf odd"),
        ("work.delete", "docker run -v $PWD:/w alpine rm -rf /w/pgdata"),
        ("work.discard", "sudo git clean -fd"),
        ("work.discard", "sudo git checkout -- docs"),
        ("unknown.fact", "sudo pgdata/file"),
        ("work.delete", "sudo find pgdata -name 'f*' -delete"),
        ("work.delete", "chmod 700 pgdata; find pgdata -name 'f*' -delete"),
        ("work.delete", "docker run -v $PWD:/w alpine find /w/pgdata -name 'f*' -delete"),
        ("pass", "pgdata/file; find . -name 'run-*' -delete"),
        ("pass", "rm -r README.md src; git checkout -- src"),
    ];
    assert_with(check, &cases);
    sandbox.sh(&format!("chmod 700 {locked}"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf8_is_work_like_any_other() {
    let sandbox = Sandbox::new();
    sandbox.sh(r"e=$(printf '\351'); mkdir docs clean edited hidden caf$e
        for it in clean edited hidden; do echo text >$it/$e; echo text >$it/𝄞; done; git add .; git commit -qm more
        git update-index --assume-unchanged hidden/$e
        for it in docs edited hidden; do echo new >>$it/$e; done
        cd caf$e; git init -q; echo text >file; git add .; git commit -qm inner");
    let cases = [
        ("work.delete", "rm -rf docs"),
        ("work.delete", "rm docs/*"),
        ("work.delete", "rm edited/*"),
        ("work.delete", "rm hidden/*"),
        ("work.delete", "find docs -type f -delete"),
        ("work.discard", "git clean -fd docs"),
        ("pass", "rm clean/* caf*/file"),
    ];
    assert_verdicts(&sandbox, &cases);
}

#[test]
fn a_large_touched_file_is_read_only_for_a_question_about_it() {
    let sandbox = Sandbox::new();
    sandbox.sh("for it in same edited; do dd if=/dev/zero of=$it bs=1048576 count=9 2>/dev/null; done
        for it in a b c d e; do echo text >$it; done; git add .; git commit -qm large
        echo edit | dd of=edited conv=notrunc 2>/dev/null; touch -t 200101010000 same edited; mkdir notes; echo x >notes/a");
    assert_with(|| with_spy(&sandbox), &[("pass", "rm a b c d e README.md")]);
    let ran = sandbox.read("ran");
    assert!(ran.contains(":(literal,exclude)same") && !ran.contains(":(literal)same"), "{ran}");
    let cases = [
        ("pass", "rm same"),
        ("work.delete", "rm edited"),
        ("work.delete", "rm -r a b c d notes"),
        ("work.discard", "git reset --hard"),
    ];
    assert_verdicts(&sandbox, &cases);
}

#[test]
fn a_look_that_runs_out_of_time_leaves_narrower_ones_their_answers() {
    let sandbox = Sandbox::new();
    sandbox.sh(r#"for it in a b c d; do echo text >$it; done; git add .; git commit -qm more; mkdir ~/bin
        printf '#!/bin/sh\ncase "$*" in *status*--) exec sleep 60;; esac\nexec %s "$@"\n' "$(command -v git)" >~/bin/git
        chmod +x ~/bin/git"#);
    assert_with(|| with_variable(&sandbox, "PATH", "~/bin"), &[("pass", "rm a b c d")]);
}

#[test]
fn deleting_many_files_starts_git_a_few_times() {
    let sandbox = Sandbox::new();
    sandbox.sh("for it in $(seq 60); do echo text >$it.txt; done; git add .; git commit -qm more");
    assert_with(|| with_spy(&sandbox), &[("pass", "rm *.txt")]);
    assert!(sandbox.read("ran").lines().count() < 12);
}

#[test]
fn a_filtered_file_is_clean_where_that_shows_without_running_the_filter() {
    let sandbox = Sandbox::new();
    sandbox.put(
        "lfs",
        r#"cat >~/input; sum=$( (sha256sum || shasum -a 256) <~/input | cut -c1-64)
        printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n' $sum $(wc -c <~/input)"#,
    );
    sandbox.sh("git config filter.lfs.clean 'sh ~/lfs'; git config filter.rot.clean 'tr a-z n-za-m'
        printf '*.bin filter=lfs\n*.txt filter=rot\n' >.gitattributes
        for it in touched.bin edited.bin fresh.txt edited.txt; do echo text >$it; done
        sleep 0.05; git add .; git commit -qm filtered
        touch -t 200101010000 touched.bin; echo edit >edited.bin; echo edit >edited.txt; rm ~/input");
    let cases = [
        ("pass", "git checkout -- touched.bin fresh.txt"),
        ("work.discard", "git checkout -- edited.bin"),
        ("work.discard", "git checkout -- edited.txt"),
    ];
    assert_verdicts(&sandbox, &cases);
    assert!(!sandbox.home.join("input").exists());
}

#[test]
fn the_users_own_git_is_used_unless_an_agent_could_have_put_it_there() {
    let sandbox = Sandbox::new();
    assert_with(|| with_spy(&sandbox), &[("pass", "rm README.md")]);
    assert!(sandbox.read("ran").contains("status"));

    put_spy(&sandbox, "bin");
    put_spy(&sandbox, "~/../scratch");
    put_spy(&sandbox, "~/other/bin");
    sandbox.sh("ln -s project/bin ~/linked; mkdir ~/bin ~/shims; ln -s ../project/bin/git ~/bin/git
        printf '#!/bin/sh\nexit 127\n' >~/shims/git; chmod +x ~/shims/git; git init -q ~/other");
    let path = "bin:~/project/bin:~/linked:~/bin:~/../scratch:~/shims:/usr/local/bin:/usr/bin";
    assert_with(|| with_variable(&sandbox, "PATH", path), &[("pass", "rm README.md")]);
    assert_with(|| with_variable(&sandbox, "PATH", "~/other/bin"), &[("work.delete", "rm ~/other/bin/git")]);
    assert_eq!(sandbox.read("ran"), "");
}

#[test]
fn gits_own_reason_for_failing_is_passed_on() {
    let sandbox = Sandbox::new();
    sandbox.sh("git config core.repositoryFormatVersion 1; git config extensions.fromTheFuture true");
    let said = Value::from(reasons(&mut sandbox.command(CLI), "rm README.md")).to_string();
    assert!(said.contains("fromthefuture"), "{said}");
}

#[test]
fn a_submodules_edits_are_lost_only_to_a_command_that_enters_it() {
    let sandbox = Sandbox::new();
    sandbox.sh("for it in edited clean moved; do
            git init -q libs/$it; (cd libs/$it; echo text >file; git add .; git commit -qm start)
        done; git add . 2>/dev/null; git commit -qm nested
        echo edit >>libs/edited/file; git -C libs/moved commit -qm later --allow-empty");
    let cases = [
        ("pass", "git reset --hard; git checkout -f; git restore .; git submodule update --init"),
        ("pass", "git submodule update --force libs/clean libs/moved"),
        ("work.discard", "git submodule update --force"),
        ("work.discard", "cd src && git submodule --quiet update -f --depth 1"),
        ("work.discard", "git stash && git submodule update -f libs/edited"),
        ("work.discard", "git submodule deinit -f --all"),
        ("work.discard", "git submodule foreach git reset --hard"),
        ("work.discard", "git reset --hard --recurse"),
        ("work.discard", "git -c submodule.recurse=true checkout -f"),
        ("work.discard", "git rm -f libs/edited"),
        ("work.delete", "rm -rf libs"),
    ];
    assert_verdicts(&sandbox, &cases);
    assert_with(|| with_spy(&sandbox), &[("pass", "rm README.md; git reset --hard")]);
    assert!(!sandbox.read("ran").contains("libs"));
    sandbox.sh("git config --global submodule.recurse true");
    assert_verdicts(
        &sandbox,
        &[("work.discard", "git reset --hard"), ("pass", "git reset --hard --no-recurse-submodules")],
    );
}

#[test]
fn a_push_follows_the_remotes_configuration_and_a_plain_one_starts_no_git() {
    let sandbox = Sandbox::new();
    sandbox.put("more", "[push]\ndefault = simple\n[remote \"origin\"]\npushurl = ../a.git\n");
    sandbox.sh("git remote add origin ../a.git; git config --global include.path more");
    assert_with(|| with_spy(&sandbox), &[("pass", "git push; git push origin main")]);
    assert_eq!(sandbox.read("ran"), "");

    sandbox.put("more", "[remote \"backup\"] Mirror\n[remote \"forced\"]\n\tpush = +HEAD:main\n");
    let cases =
        [("pass", "git push"), ("hosted.branch", "git push backup"), ("hosted.branch", "git push forced")];
    assert_verdicts(&sandbox, &cases);
    sandbox.sh("git config branch.main.remote backup");
    assert_verdicts(&sandbox, &[("hosted.branch", "git push"), ("pass", "git push origin")]);
}

#[test]
fn configuration_that_a_variable_names_adds_aliases_and_only_the_owners_ignores_files() {
    let sandbox = Sandbox::new();
    sandbox.sh("echo edit >>README.md; echo text >run.log; git config --global alias.own 'reset --hard'");
    for (directory, verdict) in [("xdg", "pass"), ("project/.git/xdg", "work.delete")] {
        let home = sandbox.home.display();
        sandbox.put(&format!("{directory}/git/ignore"), "*.log\n");
        sandbox.put(
            &format!("{directory}/git/config"),
            format!("[alias]\nwipe = reset --hard\n[core]\nexcludesFile = {home}/{directory}/git/ignore\n"),
        );
        let file = "/git/config";
        for (name, end) in [("XDG_CONFIG_HOME", ""), ("GIT_CONFIG_GLOBAL", file), ("GIT_CONFIG_SYSTEM", file)]
        {
            let check = || with_variable(&sandbox, name, &format!("~/{directory}{end}"));
            assert_with(check, &[("work.discard", "git wipe"), (verdict, "rm run.log")]);
        }
    }
    assert_with(|| with_variable(&sandbox, "GIT_CONFIG_GLOBAL", "/dev/null"), &[("work.discard", "git own")]);
    sandbox.put("conda/etc/gitconfig", "[alias]\nwipe = reset --hard\n");
    assert_with(|| with_spy(&sandbox), &[("work.discard", "git wipe")]);
}

#[test]
fn taking_a_side_resolves_a_conflict_and_overwrites_any_other_edit() {
    let sandbox = Sandbox::new();
    sandbox.sh("git checkout -qb topic; echo theirs >README.md; git commit -qam theirs
        git checkout -q main; echo ours >README.md; git commit -qam ours; git merge topic || true");
    let sides = "git checkout --ours README.md; git restore --theirs .; git checkout -m -- '*.md'";
    assert_verdicts(&sandbox, &[("pass", sides)]);
    sandbox.sh("echo edit >>src/main.rs");
    let cases = [
        ("pass", "git checkout --theirs README.md"),
        ("work.discard", "git checkout --theirs ."),
        ("work.discard", "git restore --ours README.md src/main.rs"),
    ];
    assert_verdicts(&sandbox, &cases);
}
