//! The examples that stand beside each rule.

use model::{Action, Level, ToolCall};
use shutgate_policy::InForce;
use shutgate_policy::rules::{all, guards};
use shutgate_policy::settings::Mode;
use world::fake::{Conditions, PROJECT};

use super::{decide, owner};

fn call(example: &str) -> ToolCall {
    let tool = example.split_once(' ').and_then(|(tool, input)| {
        let (server, name) = tool.split_once('/')?;
        Some(Action::Other { server: Some(server.into()), name: name.into(), input: input.parse().ok()? })
    });
    let shell = ToolCall::shell(example, PROJECT);
    ToolCall { actions: tool.map_or(shell.actions, |tool| vec![tool]), ..shell }
}

#[test]
fn every_example_holds() {
    let world = world::fake::example()
        .file("/home/dev/.ssh/config", "Host backup\n")
        .process(4242, "postgres", false, Some(5432))
        .node("/tmp/pipe", world::Kind::Other, "");
    let mut world =
        (0..101).fold(world, |world, n| world.committed(&format!("/home/dev/project/assets/{n}.svg"), "x"));
    world.conditions = Conditions {
        now: "2026-05-01T12:00Z".parse::<jiff::Timestamp>().unwrap().as_second(),
        free_disk: 3 << 30,
        spent: 20.0,
        keeper_has_telegram: true,
        checked: vec![PROJECT.into()],
        ..Conditions::default()
    };
    let mut wrong = Vec::new();
    for rule in all() {
        let modes = [Mode::Balanced, Mode::Strict, Mode::Paranoid];
        let mode = modes.into_iter().find(|&mode| rule.level(mode) > Level::Off).unwrap();
        let section = guards::find(rule.code).map_or("", |guard| guard.policy);
        let in_force = owner(&format!("mode = '{}'\n{section}", mode.name())).in_force(&[""], &world);
        let judge = |example: &str| decide(&in_force, &call(example.trim()), &world).findings;
        let fires_unasked = |example: &&str| {
            let findings = decide(&InForce::default(), &call(example.trim()), &world).findings;
            !section.is_empty() && findings.iter().any(|found| found.rule.as_str() == rule.code)
        };
        wrong.extend(rule.stops.lines().filter(fires_unasked));
        assert!(!rule.stops.is_empty() && !rule.passes.is_empty(), "{} needs examples", rule.code);
        wrong.extend(
            rule.stops
                .lines()
                .filter(|command| !judge(command).iter().any(|found| found.rule.as_str() == rule.code)),
        );
        wrong.extend(rule.passes.lines().filter(|command| !judge(command).is_empty()));
    }
    assert_eq!(wrong, [""; 0]);
}
