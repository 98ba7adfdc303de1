//! The guards' sections of a policy: what loosens, what is invalid, and how layers meet.

use model::{Level, ToolCall, Verdict};
use shutgate_policy::config::{Layer, Layers, loosenings};
use world::fake::{Fake, PROJECT, clean};

use crate::{layer, owner};

fn judge(layers: &Layers, world: &Fake, command: &str) -> model::Decision {
    super::decide(&layers.in_force(&[""], world), &ToolCall::shell(command, PROJECT), world)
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
        ("[room]\nmin_disk = '10 heaps'", "is no size"),
        ("[spend]\ncap = -1", "not negative"),
        ("[spend]\ncap = nan", "must be an amount"),
        ("[rules.'team.account']\nrelease = 'token'", "always blocks"),
    ] {
        let problem = Layer::parse(text.as_bytes(), analysis::analyze).unwrap_err();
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
    let light = owner("mode = 'light'");
    assert_eq!(judge(&light, &world, "vercel --prod").findings[0].level, Level::Warn);
    let gated = Layers { project: layer("ship.check = 'true'"), ..light };
    assert_eq!(judge(&gated, &world, "vercel --prod").verdict(), Verdict::Auth);
}

#[test]
fn a_project_that_is_silent_on_a_guard_leaves_its_level_to_the_owner() {
    let tried = owner("lint.on = true\nrules.'team.lint'.level = 'shadow'");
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
    let decision = judge(&owner("room = { max_swap = '4 GiB', heavy = ['chromium'] }"), &world, "chromium");
    assert!(decision.findings[0].message.contains("4.5 GiB of swap in use"));
}

/// Each is written as it would be at the top of a file, and holds by itself.
const TIGHTENINGS: &str = "require_audit=true require_keeper=true ship.only_run=true ship.check='a' lint.on=true \
    lint={on=true,commands=['a']} brief.on=true brief.opens_with='A' brief.commands=['a'] brief.add=['a'] \
    future_time.on=true future_time.paths=['a'] accounts.on=true accounts.sign_in=['a'] accounts.servers.a='b' \
    lanes.always=true lanes.subagents=true lanes.waits=['a'] lanes.long=['a'] room.heavy=['a'] room.min_disk='1KiB' \
    room.max_swap='1KiB' spend.cap=0 spend.ceiling=5 spend.paid=['a'] undo.own_work=false compaction.hand_on_digest=true";

#[test]
fn a_key_that_any_layer_sets_is_in_force_and_taking_it_out_is_a_loosening() {
    let in_force = |layers: Layers| {
        let settings = layers.in_force(&[""], &clean()).settings().clone();
        serde_json::json!(settings)
    };
    for key in TIGHTENINGS.split(' ') {
        let alone = in_force(owner(key));
        assert_ne!(alone, in_force(owner("")), "{key}");
        assert_eq!(in_force(Layers { edited: layer(key), ..owner("") }), alone, "{key}");
        assert_eq!(in_force(Layers { approved: layer(key), ..owner("") }), alone, "{key}");
        assert_eq!(in_force(Layers { floor: layer(key), ..owner("") }), alone, "{key}");
        assert_ne!(loosenings(&layer(key), &layer("")), [""; 0], "{key}");
        assert_eq!(loosenings(&layer(""), &layer(key)), [""; 0], "{key}");
    }
}

#[test]
fn a_compiled_layer_is_the_same_layer() {
    let full = layer("mode='strict'\ncustom_rules=[{name='x', reason='r', commands=['a'], stops=['a']}]");
    assert_eq!(Layer::from_compiled(full.compiled()), Some(full));
    assert_eq!(Layer::from_compiled("\n{\"newer\": 1}".into()), None);
}

#[test]
fn a_guard_that_only_an_edit_has_sees_its_own_effects() {
    let layers = Layers { edited: layer("lint={on=true, commands=['notify']}"), ..owner("") };
    assert_eq!(judge(&layers, &clean(), "notify 'We utilize it'").verdict(), Verdict::Auth);
}

#[test]
fn spending_counts_per_project_only_where_every_layer_with_a_limit_says_so() {
    let per_project = |floor, own| {
        let layers = Layers { floor: layer(floor), ..owner(own) };
        layers.in_force(&[""], &clean()).settings().spend.per_project
    };
    let narrow = "spend={cap=5, per_project=true}";
    assert!(per_project(narrow, "") && per_project(narrow, narrow));
    assert!(!per_project("spend={cap=9, per_project=false}", narrow));
}
