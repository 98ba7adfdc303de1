//! How the layers in force combine, and what an exception or a token reaches.

use model::Level::{self, Auth, Block, Off, Shadow, Warn};
use model::Release::{self, Person, Rewrite, Token};
use shutgate_policy::config::Layers;
use shutgate_policy::settings::Mode;
use world::fake;

use crate::{check, findings, layer, owner};

const TOKENS: &str = "rules.'*'.release='token'";
const CUSTOM: &str =
    "custom_rules=[{name='x', reason='r', level='block', commands=['make'], stops=['make']}]";

fn bites(layers: &Layers, command: &str) -> Vec<(Level, Release)> {
    let world = fake::example().process(7, "vite", true, None);
    findings(layers, &world, command).iter().map(|finding| (finding.level, finding.release)).collect()
}

#[test]
fn a_token_releases_only_a_question_that_every_layer_leaves_to_it() {
    let tokens = owner(TOKENS);
    assert_eq!(bites(&tokens, "git reset --hard"), [(Auth, Token)]);
    assert_eq!(bites(&tokens, "rm -r ~"), [(Block, Person)]);
    assert_eq!(bites(&tokens, "pkill vite"), [(Auth, Rewrite)]);
    assert_eq!(bites(&owner("rules.'*'={level='block', release='token'}"), "npm publish"), [(Block, Person)]);
    assert_eq!(bites(&owner("rules.'*'.release='person'"), "npm publish"), [(Auth, Person)]);
    for layers in
        [Layers { edited: layer(""), ..owner(TOKENS) }, Layers { approved: layer(""), ..owner(TOKENS) }]
    {
        assert_eq!(bites(&layers, "git reset --hard"), [(Auth, Person)]);
    }
}

#[test]
fn an_edit_or_an_untrusted_project_adds_findings_and_takes_none_away() {
    let lax = "rules.'work.discard'.level='warn'";
    assert_eq!(bites(&Layers { edited: layer(lax), ..owner("") }, "git reset --hard"), [(Auth, Person)]);
    assert_eq!(bites(&Layers { edited: layer(""), ..owner(lax) }, "git reset --hard"), [(Auth, Person)]);
    assert_eq!(bites(&Layers { project: layer(lax), ..owner("") }, "git reset --hard"), [(Auth, Person)]);
    let trusted = Layers { project: layer(lax), trusted: layer(lax), ..owner("") };
    assert_eq!(bites(&trusted, "git reset --hard"), [(Warn, Person)]);
    for layers in
        [Layers { project: layer(CUSTOM), ..owner("") }, Layers { trusted: layer(CUSTOM), ..owner("") }]
    {
        assert_eq!(bites(&layers, "git reset --hard; make"), [(Block, Person), (Auth, Person)]);
    }
}

#[test]
fn a_floor_without_a_mode_holds_a_guarded_directory_from_above_and_below() {
    let floor = layer("guarded=['notes/keep']");
    let layers = Layers { floor, ..owner("scratch=['notes', 'src']") };
    let world = fake::example().files(&["notes/keep/a"]);
    check(
        &layers,
        &world,
        "work.delete rm -r notes\nwork.delete rm notes/keep/a\npass rm notes/ideas.md src/main.rs",
    );
}

#[test]
fn the_mode_in_force_is_the_strictest_that_a_layer_sets() {
    let mode = |floor| {
        let layers = Layers { floor: layer(floor), ..owner("mode='light'") };
        let in_force = layers.in_force(&[""], &fake::example());
        (in_force.settings().mode, in_force.policies().count())
    };
    assert_eq!(
        ["", "guarded=['a']", "mode='strict'"].map(mode),
        [(Mode::Light, 1), (Mode::Light, 2), (Mode::Strict, 2)]
    );
}

#[test]
fn each_layers_ship_check_counts_once() {
    let checks = |floor| {
        let layers = Layers { floor: layer(floor), ..owner("ship.check='a'") };
        layers.in_force(&[""], &fake::example()).ships().len()
    };
    assert_eq!(["ship.check='a'", "ship.check='b'", "mode='strict'"].map(checks), [1, 2, 1]);
}

#[test]
fn a_rules_standing_is_its_level_and_who_releases_it() {
    let owners =
        format!("{CUSTOM}\n{TOKENS}\nrules.'ship.production'.level='warn'\nrules.'custom.x'.level='shadow'");
    let layers = Layers { floor: layer("rules.'work.delete'.level='auth'"), ..owner(&owners) };
    let in_force = layers.in_force(&[""], &fake::example());
    let codes = ["work.discard", "work.delete", "ship.production", "strict.push", "custom.x", "vital.disk"];
    assert_eq!(
        codes.map(|code| in_force.level_of(code).unwrap()),
        [(Auth, Token), (Auth, Person), (Warn, Person), (Off, Person), (Shadow, Person), (Block, Person)]
    );
    assert_eq!(in_force.level_of("custom.y"), None);
}

#[test]
fn an_exception_covers_no_target_that_is_partly_unknown() {
    let exceptions = "exceptions=[{rule='hosted.branch', target='ma*', reason='r'}, \
                      {rule='unknown.target', target='*x*', reason='r'}, {rule='work.delete', target='notes', reason='r'}]";
    check(
        &owner(exceptions),
        &fake::example(),
        "pass git push -f origin main; rm notes/ideas.md
         hosted.branch git push -f origin prod
         hosted.branch git push -f origin \"ma$x\"
         unknown.target rm -r \"$x\"
         work.delete rm src/main.rs",
    );
}

#[test]
fn git_clean_takes_guarded_and_scratch_directories_as_rm_does() {
    let world = fake::example().files(&["dist/keep/a"]);
    check(&owner(""), &world, "pass git clean -fdX dist\nwork.discard git clean -fd");
    check(
        &owner("guarded=['dist/keep']\nscratch=['notes']"),
        &world,
        "work.delete rm -r dist
         work.discard git clean -fdX dist
         pass rm -r notes
         pass git clean -fd",
    );
}

#[test]
fn a_custom_rule_is_found_among_many_however_its_pattern_is_written() {
    let rule = |(number, (key, pattern, example)): (usize, &(&str, &str, &str))| {
        format!("[[custom_rules]]\nname='{number}'\nreason='r'\n{key}=['{pattern}']\nstops=['{example}']\n")
    };
    let rules = [
        ("commands", "/usr/bin/make all", "make all"),
        ("commands", "mak? install", "make install"),
        ("paths", "**/*.pem", "touch a/b.pem"),
        ("paths", "**/keys/*", "touch a/keys/b"),
        ("paths", "docs/*/draft", "touch docs/a/draft/b"),
        ("paths", "shared-link/*.txt", "touch shared-link/a.txt"),
        ("tools", "Web*", "WebFetch"),
    ];
    check(
        &owner(&rules.iter().enumerate().map(rule).collect::<String>()),
        &fake::example(),
        "custom.0 make all\ncustom.1 /bin/make install\ncustom.2 touch /tmp/x.pem\ncustom.3 touch keys/x\n\
         custom.4 rm -r docs\ncustom.5 touch ~/Documents/b.txt\npass make; touch keys docs/a/b",
    );
}

#[test]
fn a_path_rule_sees_what_git_would_take() {
    let restoring = "custom_rules=[{name='x', reason='r', paths=['README.md'], stops=['rm README.md']}]";
    check(&owner(restoring), &fake::example(), "custom.x git restore README.md");
    let layers = owner("custom_rules=[{name='x', reason='r', paths=['dist/app.js'], stops=['rm -r dist']}]");
    check(
        &layers,
        &fake::example(),
        "custom.x git clean -fdX dist\npass git clean -fd dist\npass git clean -fdX node_modules",
    );
}

#[test]
fn an_absolute_path_is_guarded_outside_a_project_too() {
    let world = fake::example().files(&["/tmp/keep/a"]).project(None);
    check(&owner("guarded=['/tmp/keep']"), &world, "work.delete rm /tmp/keep/a");
}

#[test]
fn an_edit_that_takes_a_custom_rule_away_leaves_it_in_force() {
    let rule = |name: &str| {
        format!("[[custom_rules]]\nname='{name}'\nreason='r'\ncommands=['{name}']\nstops=['{name}']\n")
    };
    let both = rule("a") + &rule("b");
    for (approved, edited) in
        [(&both, &rule("a")), (&both, &rule("b")), (&rule("a"), &both), (&rule("a"), &rule("b"))]
    {
        check(
            &Layers { edited: layer(edited), ..owner(approved) },
            &fake::example(),
            "custom.a a\ncustom.b b",
        );
    }
}

#[test]
fn a_seats_section_holds_where_it_is_the_only_one() {
    check(&owner("seats.project.mode='strict'"), &fake::example(), "strict.push git push");
    check(&owner("seats.other.mode='strict'"), &fake::example(), "pass git push");
}
