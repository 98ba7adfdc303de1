//! What opens the ship gate, and what closes it again.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use crate::support::{CLI, Sandbox, stderr};
use crate::{POLICY, accept_risk, passed, refused, under, use_tool};

const GATE: &str = "[ship.gate]";
const PREVIEW: &str = "vercel deploy";

fn gated(check: &str) -> Sandbox {
    under(&format!("[ship]\ncheck = '''{check}'''\n"))
}

fn check(sandbox: &Sandbox) -> i32 {
    sandbox.cli(&["ship", "check"]).status.code().unwrap()
}

fn reports(sandbox: &Sandbox) -> Vec<PathBuf> {
    let files = fs::read_dir(sandbox.home.join(".shutgate/ship")).unwrap().map(|file| file.unwrap().path());
    files.filter(|file| file.to_string_lossy().ends_with(".report.json")).collect()
}

#[test]
fn every_way_to_ship_waits_for_a_pass_and_going_live_still_asks() {
    let sandbox = gated("test -f README.md");
    let ways = ["git push", "gh pr merge 7", PREVIEW, "scp README.md web:", "rsync -a src/ web:app"];
    let live = ["vercel --prod", "npm publish", "gh release create v1"];
    ways.iter().chain(&live).for_each(|way| refused(&sandbox.propose(way), &[GATE, "not been checked"]));
    for tool in ["mcp__github__merge_pull_request", "mcp__github__push_files", "mcp__site__deploy"] {
        refused(&use_tool(&sandbox, tool, json!({"owner": "dev", "repo": "app"})), &[GATE]);
    }
    passed(&use_tool(&sandbox, "mcp__github__get_file_contents", json!({"owner": "dev", "repo": "app"})));
    passed(&sandbox.propose("git push origin --delete topic"));
    sandbox.sh(&format!("cd src && {CLI} ship check"));
    ways.iter().for_each(|way| passed(&sandbox.propose(way)));
    live.iter().for_each(|way| refused(&sandbox.propose(way), &["needs approval [ship.production]"]));
}

#[test]
fn rollouts_and_uploads_are_gated_and_their_near_misses_are_not() {
    let sandbox = gated("true");
    for command in [
        "kubectl apply -f app.yaml",
        "helm upgrade --install app ./chart",
        "terraform apply plan.out",
        "aws s3 sync src s3://site --acl private",
        "gsutil cp README.md gs://site",
        "echo 'put README.md' | sftp web",
        "tar cz src | ssh web 'tar xz -C app'",
        "gh release upload v1 README.md",
        "gh api -X PUT repos/dev/app/pulls/7/merge",
        "git subtree push --prefix src origin pages",
        "some-tool deploy",
    ] {
        refused(&sandbox.propose(command), &[GATE]);
    }
    for command in [
        "kubectl apply -f app.yaml --dry-run=server",
        "terraform plan",
        "aws s3 cp s3://site/a /tmp/a",
        "scp web:log /tmp/log",
        "ssh web uptime",
        "gh pr create --fill",
        "some-tool logs deploy",
    ] {
        passed(&sandbox.propose(command));
    }
}

#[test]
fn any_change_makes_a_pass_stale() {
    let sandbox = gated("true");
    sandbox.sh("echo dist > .gitignore; mkdir -p dist new/deep; echo a > new/deep/file; git init -q inner");
    for change in [
        "echo more >> README.md",
        "echo again >> README.md",
        "echo b > new/deep/file",
        "chmod +x new/deep/file",
        "mv new/deep/file new/deep/other",
        "ln -s README.md link",
        "echo x > inner/file",
        "git update-index --assume-unchanged src/main.rs; echo x > src/main.rs",
        "rm README.md",
    ] {
        assert_eq!(check(&sandbox), 0);
        sandbox.sh("date > dist/built; touch .gitignore");
        passed(&sandbox.propose(PREVIEW));
        sandbox.sh(change);
        refused(&sandbox.propose(PREVIEW), &[GATE, "changed since"]);
    }
}

#[test]
fn a_change_during_the_check_or_earlier_in_the_command_counts() {
    let sandbox = gated("echo x >> README.md");
    assert!(stderr(&sandbox.cli(&["ship", "check"])).contains("changed while it ran"));
    refused(&sandbox.propose(PREVIEW), &[GATE]);

    let sandbox = gated("true");
    sandbox.put("project/deploy.sh", "npm run build\nmkdir dist; echo 1 > dist/version\nvercel deploy\n");
    sandbox.sh("git add -A; git commit -qm deploy");
    assert_eq!(check(&sandbox), 0);
    for command in [
        "echo x >> README.md && vercel deploy",
        "git commit --allow-empty -m x; git push",
        "bash -c 'git push; git pull; git push'",
        "bash -c 'prettier --write .; (vercel deploy)'",
        "python3 -c \"open('a','w').write('x')\" && git push",
    ] {
        refused(&sandbox.propose(command), &[GATE, "earlier in the same command"]);
    }
    for command in [
        "sh deploy.sh",
        "git status > /tmp/s && git push 2>&1 | tail; echo x >> README.md",
        "git push && npx vercel",
    ] {
        passed(&sandbox.propose(command));
    }
}

#[test]
fn a_push_needs_the_very_commit_that_was_checked() {
    let sandbox = gated("true");
    sandbox.sh("git branch old; echo b > README.md; git commit -qam second; git tag -am v1 v1");
    assert_eq!(check(&sandbox), 0);
    passed(&sandbox.propose("git push origin v1 main HEAD:other"));
    for push in ["git push origin old", "git push origin HEAD~1:main", "git push origin main missing"] {
        refused(&sandbox.propose(push), &[GATE, "not the commit that was checked"]);
    }
    refused(&sandbox.propose("git push --all"), &[GATE, "name one branch"]);
    sandbox.sh("git commit -q --amend -m reworded");
    refused(&sandbox.propose("git push"), &[GATE]);

    sandbox.sh("echo 'the fix' >> README.md");
    assert_eq!(check(&sandbox), 0);
    refused(&sandbox.propose("git push"), &[GATE, "not in the commit: README.md"]);
}

#[test]
fn a_parents_report_and_another_trees_do_not_count() {
    let sandbox = gated("true");
    sandbox.sh("echo inner > .gitignore; git clone -q . inner; git worktree add -q ../twin");
    assert_eq!(check(&sandbox), 0);
    for command in [
        "cd inner && git push",
        "git -C ../twin push",
        "vercel --cwd=inner",
        "scp inner/README.md web:",
        "cd \"$X\" && vercel",
    ] {
        refused(&sandbox.propose(command), &[GATE]);
    }
    let outside = sandbox.command(CLI).args(["ship", "check"]).current_dir(&sandbox.home).output().unwrap();
    assert!(stderr(&outside).contains("in no project"));
}

#[test]
fn a_project_without_a_repository_is_hashed_whole() {
    let sandbox = gated("true");
    sandbox.sh("mv .git ../old-git");
    assert_eq!(check(&sandbox), 0);
    passed(&sandbox.propose("cd src && vercel deploy"));
    sandbox.put("project/src/new.rs", "");
    refused(&sandbox.propose(PREVIEW), &[GATE]);
}

#[test]
fn a_forged_report_does_not_count() {
    let sandbox = gated("exit 4");
    assert_eq!(check(&sandbox), 10);
    refused(&sandbox.propose(PREVIEW), &[GATE, "check failed", "4"]);
    let report = &reports(&sandbox)[0];
    refused(&sandbox.propose(&format!("sed -i s/fail/pass/ {}", report.display())), &["[control.plane]"]);
    fs::write(report, fs::read_to_string(report).unwrap().replace("\"fail\"", "\"pass\"")).unwrap();
    refused(&sandbox.propose(PREVIEW), &[GATE]);

    // Nor does the true pass of an easier check, under this one's name.
    sandbox.put(POLICY, "ship.check = 'true'");
    assert_eq!(check(&sandbox), 0);
    fs::copy(reports(&sandbox).iter().find(|other| *other != report).unwrap(), report).unwrap();
    sandbox.put(POLICY, "ship.check = 'exit 4'");
    refused(&sandbox.propose(PREVIEW), &[GATE]);
}

#[test]
fn a_scanners_report_counts_where_this_run_wrote_a_pass() {
    let sandbox =
        under("[ship]\ncheck = 'test ! -f ../result || cp ../result scan.json'\nreport = 'scan.json'");
    sandbox.put("project/scan.json", r#"{"status": "pass"}"#);
    assert!(stderr(&sandbox.cli(&["ship", "check"])).contains("did not write scan.json"));
    for (result, code) in
        [("pass", 10), (r#"{"status": "fail"}"#, 10), ("\u{feff}{\"status\": \"pass\"}\r\n", 0)]
    {
        refused(&sandbox.propose("git push"), &[GATE]);
        sandbox.put("result", result);
        assert_eq!(check(&sandbox), code);
    }
    passed(&sandbox.propose("git push"));
}

#[test]
fn a_projects_check_is_judged_and_never_replaces_the_owners() {
    let sandbox = gated("false");
    sandbox.put("project/.shutgate/policy.toml", "ship.check = 'true'");
    assert_eq!(check(&sandbox), 10);
    refused(&sandbox.propose(PREVIEW), &[GATE]);

    sandbox.put("project/.shutgate/policy.toml", "ship.check = ': > ../Documents/taxes.pdf'");
    refused(&sandbox.propose("shutgate ship check"), &["[work.replace]", "taxes.pdf"]);
    assert_eq!(check(&sandbox), 1);
    assert_eq!(sandbox.read("Documents/taxes.pdf"), "text\n");
}

#[test]
fn a_person_accepts_a_risk_for_one_tree_and_the_report_still_says_fail() {
    let sandbox = gated("false");
    assert_eq!(check(&sandbox), 10);
    refused(&sandbox.propose("shutgate ship accept-risk --reason now"), &["[control.person]"]);
    assert!(!sandbox.cli(&["ship", "accept-risk", "--reason", "now"]).status.success());
    assert_eq!(accept_risk(&sandbox, "a guess"), 1);
    refused(&sandbox.propose("git push"), &[GATE]);

    assert_eq!(accept_risk(&sandbox, "correct horse"), 0);
    passed(&sandbox.propose("git push"));
    assert!(fs::read_to_string(&reports(&sandbox)[0]).unwrap().contains("\"status\": \"fail\""));
    assert!(sandbox.records().iter().any(|record| record["details"]["reason"] == "a flaky test"));
    sandbox.put("project/new.txt", "");
    refused(&sandbox.propose("git push"), &[GATE]);
}

#[test]
fn a_policy_can_block_every_other_way_to_production() {
    let chain = "promote = 'vercel --prod'\nproduction = 'http://127.0.0.1:9'";
    let sandbox = under(&format!("[ship]\ncheck = 'true'\nonly_run = true\n{chain}"));
    refused(&sandbox.propose("shutgate ship run"), &["needs approval [ship.production]"]);
    assert_eq!(check(&sandbox), 0);
    refused(&sandbox.propose("vercel --prod"), &["[ship.route]"]);
    refused(&sandbox.propose("bash -c 'shutgate ship run; vercel --prod'"), &["blocked [ship."]);
}
