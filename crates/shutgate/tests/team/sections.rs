//! The guards' sections of a policy: what loosens, what is invalid, and how layers meet.

use effects::ToolCall;
use policy::config::{Layer, Layers, loosenings};
use policy::{Level, Verdict};
use world::fake::{Fake, PROJECT, clean};

fn layer(text: &str) -> Layer {
    Layer::parse(text.as_bytes()).unwrap()
}

fn owners(text: &str) -> Layers {
    Layers { approved: layer(text), edited: layer(text), ..Layers::default() }
}

fn judge(layers: &Layers, world: &Fake, command: &str) -> policy::Decision {
    layers.in_force(&[""], world).judge(&ToolCall::shell(command, PROJECT), world)
}

#[test]
fn each_way_to_weaken_a_guard_is_a_loosening_and_its_reverse_is_not() {
    for (strict, loose) in [
        ("require_keeper = true", ""),
        ("ship.check = 'make test'", ""),
        ("ship.only_run = true", ""),
        ("mode = 'light'", "mode = 'light'\nrules.'ship.production'.level = 'warn'"),
        ("lint.on = true", "lint.allow = ['very']"),
        ("lint.on = true", "lint = { on = true, allow = ['very'] }"),
        ("lint = { on = true, phrases = { a = 'b' } }", "lint.on = true"),
        ("lint.on = true\nrules.'team.lint'.release = 'person'", "lint.on = true"),
        ("brief.require = ['a']", ""),
        ("future_time.on = true", ""),
        ("accounts.blocked = ['a', 'b']", "accounts.blocked = ['b']"),
        ("lanes.subagents = true", ""),
        ("room.min_disk = '2 GiB'", "room.min_disk = '1.5 GiB'"),
        ("room.max_swap = '1 GiB'", "room.max_swap = '2 GiB'"),
        ("spend.cap = 5", "spend.cap = 5.01"),
        ("spend = { cap = 5, paid = ['a'] }", "spend.paid = ['a']"),
        ("spend.cap = 5", "spend = { cap = 5, per_project = true }"),
    ] {
        assert_ne!(loosenings(&layer(strict), &layer(loose)), [""; 0], "{strict}");
        assert_eq!(loosenings(&layer(loose), &layer(strict)), [""; 0], "{strict}");
    }
    assert_ne!(loosenings(&layer("ship.check = 'make test'"), &layer("ship.check = 'true'")), [""; 0]);
}

#[test]
fn a_section_that_cannot_work_is_refused_with_its_line() {
    for (text, cause) in [
        ("[ship]\ncheck = ' '", "is empty"),
        ("[ship]\npromote = 'x'", "needs `production`"),
        ("[room]\nmin_disk = '10 GB'", "is no size"),
        ("[spend]\ncap = -1", "not negative"),
        ("[spend]\ncap = nan", "must be an amount"),
        ("[rules.'team.account']\nrelease = 'token'", "always blocks"),
    ] {
        let problem = Layer::parse(text.as_bytes()).unwrap_err();
        assert!(
            problem.message.contains(cause) && (problem.line == 2 || text.contains("rules")),
            "{problem}"
        );
    }
}

#[test]
fn the_manuals_examples_are_valid() {
    for page in [include_str!("../../../../docs/ship.md"), include_str!("../../../../docs/team.md")] {
        page.split("```toml\n").skip(1).for_each(|rest| drop(layer(rest.split("```").next().unwrap())));
    }
}

#[test]
fn light_mode_asks_about_a_deploy_only_with_a_ship_gate() {
    let mut world = clean();
    world.conditions.checked.push(PROJECT.into());
    let light = owners("mode = 'light'");
    assert_eq!(judge(&light, &world, "vercel --prod").findings[0].level, Level::Warn);
    let gated = Layers { project: layer("ship.check = 'true'"), ..light };
    assert_eq!(judge(&gated, &world, "vercel --prod").verdict(), Verdict::Auth);
}

#[test]
fn a_project_that_is_silent_on_a_guard_leaves_its_level_to_the_owner() {
    let tried = owners("lint.on = true\nrules.'team.lint'.level = 'shadow'");
    let verdict = |project| {
        judge(&Layers { project: layer(project), ..tried.clone() }, &clean(), "shutgate send very").verdict()
    };
    assert_eq!(verdict("guarded = ['data']"), Verdict::Pass);
    assert_eq!(verdict("lint.on = true"), Verdict::Auth);
}

#[test]
fn swap_past_its_limit_names_the_figure() {
    let mut world = clean();
    world.conditions.used_swap = 9 << 29;
    let decision = judge(&owners("room = { max_swap = '4 GiB', heavy = ['chromium'] }"), &world, "chromium");
    assert!(decision.findings[0].message.contains("4.5 GiB of swap in use"));
}
