//! The edges of the ship gate, and of the guards on text and resources.

use world::fake::{self, Fake, PROJECT};

use crate::{check, findings, owner};

const GATED: &str = "ship={check='npm test', report='report.json'}";

fn checked(mut world: Fake) -> Fake {
    world.conditions.checked.push(PROJECT.into());
    world
}

#[test]
fn what_may_change_the_tree_earlier_in_the_command_closes_the_gate() {
    check(
        &owner(GATED),
        &checked(fake::clean()),
        "pass git push\npass git push && vercel deploy\npass git push; make\nship.gate make; git push
         ship.gate echo x > new; git push\npass echo x > dist/new; git push\npass echo x > out/new; git push
         pass echo x > /tmp/log; git push\nship.gate echo x >> \"$LOG\"; git push\nship.gate echo x > src/out; git push
         ship.gate git checkout -- README.md; git push\npass git -C . tag v1; git push\nship.gate git tag -f v1; git push
         pass git fetch https://example.com/x; git push\nship.gate git fetch origin a:main; git push
         pass shutgate status; git push\nship.gate shutgate undo; git push\nship.gate shutgate; git push
         pass sh scripts/build.sh; git push",
    );
    let committed = checked(fake::clean().committed("build/keep", "").committed("out/keep", ""));
    check(&owner(GATED), &committed, "ship.gate echo x > out/new; git push");
}

#[test]
fn a_pass_is_for_one_tree_and_one_commit() {
    let cases = "ship.gate git push origin topic\nship.gate git push --all\npass git push origin :topic
        ship.gate vercel deploy --cwd=../other-project\npass vercel deploy ../other-project/missing
        ship.gate vercel deploy /home/dev/other-project\nship.gate cd /tmp; vercel deploy\nship.gate cd \"$X\"; vercel deploy
        ship.gate git -C ../other-project push";
    check(&owner(GATED), &checked(fake::clean()), cases);
    check(&owner(GATED), &checked(fake::example()), "ship.gate git push\npass vercel deploy");
    check(
        &owner(GATED),
        &fake::clean(),
        "ship.gate vercel deploy\npass git push origin :topic\npass git status",
    );
}

#[test]
fn the_policys_own_commands_are_judged_where_they_would_run() {
    let world =
        fake::clean().untracked("report.json").file("report.json", "{}").untracked("kept").file("kept", "x");
    let chain =
        "preview='vercel deploy', promote='rm kept; vercel promote', production='https://example.com'";
    let layers =
        owner(&format!("ship={{check='lint > report.json', report='report.json', only_run=true, {chain}}}"));
    check(&layers, &world, "pass cd src && shutgate ship check");
    let codes: Vec<String> =
        findings(&layers, &world, "shutgate ship run").into_iter().map(|it| it.rule.to_string()).collect();
    assert!(
        codes.contains(&"work.delete".into())
            && !codes.iter().any(|code| code == "ship.gate" || code == "ship.route")
    );
    check(&owner("ship.check='lint > kept'"), &world, "work.replace shutgate ship check");
}

#[test]
fn room_and_money_run_out_exactly_at_their_limits() {
    let layers =
        owner("room={min_disk='1 KiB', max_swap='1 KiB', heavy=['make', 'web/*']}\nspend.paid=['render']");
    let mut world = fake::clean();
    (world.conditions.free_disk, world.conditions.used_swap, world.conditions.spent) = (1024, 1024, 999.0);
    check(&layers, &world, "pass make\npass render");
    (world.conditions.used_swap, world.conditions.spent) = (1025, 1000.0);
    check(&layers, &world, "team.room make\nteam.spend render\npass ls");
    (world.conditions.free_disk, world.conditions.used_swap) = (1023, 0);
    check(&layers, &world, "team.room make");
}

#[test]
fn a_time_is_held_to_three_minutes_in_state_files_only() {
    let mut world = fake::clean().file("STATE.md", "13:00Z old\n");
    world.conditions.now = 12 * 3600;
    check(
        &owner("future_time={on=true, paths=['log/*']}"),
        &world,
        "pass echo 12:03Z >> STATE.md\nteam.time echo 12:03:01Z >> STATE.md\npass echo 13:00Z old >> STATE.md
         team.time echo 13:00Z > memory/a.md\nteam.time echo 13:00Z > memories/a.txt\npass echo 13:00Z > memory/a.rs
         pass echo 13:00Z > docs/a.md\nteam.time echo 13:00Z > ~/.local/state/shutgate/a\nteam.time echo 13:00Z > log/a
         pass echo \"we'll go at 13:00Z\" >> STATE.md\npass echo 13:00Z-5 >> STATE.md\npass echo 113:00Z >> STATE.md",
    );
}

#[test]
fn a_brief_is_held_only_to_what_the_policy_asks() {
    let world = fake::clean();
    let whole = "'## Task\\nx\\n- **FILES**: x\\nbar: x\\nRETURN:\\n  x'";
    let cases = format!(
        "pass printf {whole} | claude -p\nteam.brief printf {} | claude -p\nteam.brief printf {} | claude -p\nteam.brief assign x",
        whole.replace("bar:", "barely"),
        whole.replace("**: x", "**: -"),
    );
    check(&owner("brief={on=true, commands=['assign']}"), &world, &cases);
    let cases =
        "pass claude -p 'OWNER: x'\nteam.brief claude -p x\nteam.brief printf 'x\\nOWNER: x' | claude -p";
    check(&owner("brief.opens_with='OWNER:'"), &world, cases);
    check(&owner("brief.require=['a  b']"), &world, "pass claude -p 'a b'\nteam.brief claude -p 'a c'");
}

#[test]
fn the_lint_reads_a_message_out_of_its_json() {
    let cases = r#"team.lint curl -d '{"blocks": [{"text": "utilize"}]}' https://hooks.slack.com/x
        pass curl -d '{"utilize": "Done."}' https://hooks.slack.com/x"#;
    check(&owner("lint.on=true"), &fake::clean(), cases);
}

#[test]
fn a_change_to_an_untracked_file_closes_the_gate_too() {
    let world = checked(fake::clean().untracked("notes").files(&["notes/a"]));
    check(&owner(GATED), &world, "ship.gate echo x >> notes/a; vercel deploy");
}

#[test]
fn an_account_is_refused_only_where_its_own_credentials_are_wrong() {
    let mut world = fake::clean();
    world.conditions.mismatched_accounts.push("Drive".into());
    let stops = |server: &str| {
        let action =
            model::Action::Other { server: Some(server.into()), name: "list".into(), input: "{}".into() };
        let call = model::ToolCall { actions: vec![action], ..model::ToolCall::shell("", PROJECT) };
        !super::decide(&owner("accounts.on=true").in_force(&[""], &world), &call, &world).findings.is_empty()
    };
    assert_eq!(["drive", "mail"].map(stops), [true, false]);
}
