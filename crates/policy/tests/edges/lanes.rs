//! Where each lane rule starts and stops, and what it offers instead.

use world::fake;

use crate::{check, findings, owner};

const ALWAYS: &str = "lanes={always=true, waits=['poll'], long=['soak']}";

#[test]
fn the_limits_are_exact() {
    check(
        &owner(ALWAYS),
        &fake::clean(),
        "pass sleep 120\nlane.wait sleep 121\npass sleep 2m\nlane.wait sleep 90m\nlane.job sleep 5401\nlane.job sleep 1d
         pass while true; do sleep 9; done\nlane.wait while true; do sleep 10; done
         pass timeout 90m soak\nlane.job timeout 91m make\nlane.job timeout 0 soak\npass timeout -k 3h 1h soak
         pass timeout 90 git fetch\nlane.git timeout 91 git fetch\nlane.git timeout 0 git fetch
         lane.job shutgate within 6000 -- make\npass shutgate log 6000",
    );
}

#[test]
fn a_wait_counts_only_in_the_foreground() {
    let cases = "lane.wait tail -f log\npass tail log\nlane.wait docker logs -f web\npass docker logs web
        pass docker build -f x .\nlane.wait gh pr checks --watch\npass gh run list\npass gh repo watch
        lane.wait watch ls\nlane.wait poll\npass timeout 2m poll\npass shutgate job start -- poll
        lane.wait shutgate mcp -- poll\npass poll &>/tmp/log &\npass sh -c poll &>/tmp/log &\npass ssh web poll";
    check(&owner(ALWAYS), &fake::clean(), cases);
    let mut world = fake::clean();
    check(&owner("lanes.subagents=true"), &world, "pass sleep 600");
    world.conditions.caller.subagent = true;
    check(&owner("lanes.subagents=true"), &world, "lane.wait sleep 600");
    check(&owner("lint.on=true"), &world, "pass sleep 600");
    world.conditions.caller.in_background = true;
    check(&owner("lanes.subagents=true"), &world, "pass sleep 600");
}

#[test]
fn git_uses_the_network_alone() {
    check(
        &owner(ALWAYS),
        &fake::clean(),
        "lane.git git submodule update\npass git submodule status\npass git commit -m update
         pass cd missing; timeout 9 git fetch\npass timeout 9 git push origin \"$(git branch --show-current)\"
         lane.git timeout 9 git fetch; make\nlane.git make; timeout 9 git fetch\npass shutgate job start -- git fetch",
    );
}

#[test]
fn only_the_agents_own_commands_are_held() {
    check(
        &owner(ALWAYS),
        &fake::clean(),
        "pass sh scripts/build.sh; echo x >> README.md\npass ssh web rm /tmp/x
         lane.mixed echo x >> README.md; find dist -delete\npass echo x >> /tmp/log; git rm README.md
         pass echo x >> README.md; shutgate log\npass git rm README.md > log
         lane.background make 2>/dev/null &\npass sh -c make &>/tmp/log &\nlane.background wait; make &
         lane.temp echo x > /tmp/a.py\npass echo x > a.py\npass git -C /tmp/x add /tmp/y",
    );
}

#[test]
fn a_refusal_gives_the_command_to_use() {
    for (command, advice) in [
        (
            "rm -r -f /tmp/a 'b c'",
            "leave /tmp/a 'b c' in place, and say so in your report. `shutgate rm` deletes in the temp folder.",
        ),
        ("d=$(mktemp -d); rm -r -f \"$d\"/*", "shutgate rm \"$d\"/*"),
        ("sudo rm -f /tmp/a", "shutgate rm /tmp/a"),
        ("rm README.md", "git rm -r README.md"),
        ("rm -rf dist", "mv dist \"$(mktemp -d)\""),
        ("rm shared-link; ln -s docs shared-link", "ln -sfn docs shared-link"),
        ("rm shared-link; ln -s docs other", "git rm -r shared-link"),
        ("rm README.md; ln -s docs README.md", "git rm -r README.md"),
        (
            "cd src && git fetch",
            "in a call of its own: shutgate within 90 -- git -C /home/dev/project/src fetch",
        ),
        ("git fetch", "in a call of its own: shutgate within 90 -- git fetch"),
        ("ls; make >log & ls", "ls; make >log 2>&1 & ls"),
        (
            "sleep 600; ls",
            "have the host run it in the background, or: shutgate job start -- bash -c 'sleep 600; ls'",
        ),
        ("ls; soak", "shutgate job start -- soak"),
    ] {
        assert_eq!(findings(&owner(ALWAYS), &fake::clean(), command)[0].advice, advice);
    }
}
