//! How layers, seats and custom rules decide a call, in the example world.

use model::Level::{self, Auth, Block, Off, Shadow, Warn};
use model::{Action, ToolCall};
use shutgate_policy::config::{Layers, loosenings};
use world::fake::{self, PROJECT};

use crate::{layer, owner};

fn level_of(layers: &Layers, seats: &[&str], call: &ToolCall) -> Level {
    let world = fake::example();
    super::decide(&layers.in_force(seats, &world), call, &world)
        .findings
        .first()
        .map_or(Off, |finding| finding.level)
}

fn level(layers: &Layers, command: &str) -> Level {
    level_of(layers, &["project"], &ToolCall::shell(command, PROJECT))
}

const LAX: &str =
    "mode='light'\nscratch=['~/Documents', 'data']\n[rules.'*']\nlevel='shadow'\nrelease='token'";

#[test]
fn no_policy_lowers_a_block() {
    assert_eq!(
        ["rm -rf ~", "cat ~/.shutgate/policy.toml", "git reset --hard"].map(|it| level(&owner(LAX), it)),
        [Block, Block, Shadow]
    );
}

#[test]
fn a_floor_with_a_mode_is_a_whole_policy_and_loosens_nothing_itself() {
    let under = |floor, owners| Layers { floor: layer(floor), ..owner(owners) };
    let commands = ["git push", "npm publish", "git reset --hard", "rm -r ~/Documents"];
    assert_eq!(commands.map(|command| level(&under("mode='strict'", LAX), command)), [Auth; 4]);
    assert_eq!(commands.map(|command| level(&under(LAX, ""), command)), [Off, Auth, Auth, Auth]);
    assert_eq!(level(&under("mode='light'", "mode='light'"), "npm publish"), Warn);
}

#[test]
fn a_floor_without_a_mode_holds_what_it_names_and_leaves_the_rest_to_the_owner() {
    let floor =
        layer("guarded=['~/Documents']\nprotected_branches=['live']\n[rules.'work.discard']\nlevel='auth'");
    let layers = Layers { floor, ..owner(LAX) };
    let commands = [
        "git reset --hard",
        "rm ~/Documents/taxes.pdf",
        "git push -f origin live",
        "npm publish",
        "rm -r data",
    ];
    assert_eq!(commands.map(|command| level(&layers, command)), [Auth, Auth, Auth, Shadow, Off]);
    assert_eq!(
        layers.in_force(&[""], &fake::example()).level_of("work.discard"),
        Some((Auth, model::Release::Person))
    );
}

#[test]
fn a_section_is_the_stricter_of_the_layers_that_speak_of_it() {
    let allowed =
        |layers: Layers| layers.in_force(&[""], &fake::example()).settings().approvals.host_prompt_in_bypass;
    let [on, off] = ["true", "false"].map(|value| format!("approvals.host_prompt_in_bypass={value}"));
    assert!(allowed(Layers { floor: layer("mode='strict'"), ..owner(&on) }));
    assert!(!allowed(Layers { floor: layer(&off), ..owner(&on) }));
    assert!(!allowed(Layers {
        project: layer(&on),
        edited: layer(&on),
        floor: layer(&on),
        ..Layers::default()
    }));
}

#[test]
fn a_second_seat_name_only_tightens() {
    let layers = owner(
        "[rules.'ship.production']\nlevel='auth'\n[seats.lax.rules.'*']\nlevel='warn'\n[seats.tight.rules.'ship.*']\nlevel='block'",
    );
    let as_seats = |seats: &[&str]| level_of(&layers, seats, &ToolCall::shell("npm publish", PROJECT));
    assert_eq!(
        [as_seats(&["lax"]), as_seats(&["project", "lax"]), as_seats(&["lax", "other"])],
        [Warn, Auth, Auth]
    );
    assert_eq!([as_seats(&["project", "tight"]), as_seats(&["tight", "lax"])], [Block, Block]);
}

#[test]
fn the_narrowest_setting_wins_and_only_an_exact_code_switches_a_rule_on() {
    let layers = owner(
        "[rules]\n'*'={level='block'}\n'work.*'={level='warn'}\n'work.delete'={level='shadow'}\n'strict.ci'={level='auth'}",
    );
    let commands = ["npm publish", "git reset --hard", "rm -r src", "git push", "touch .gitlab-ci.yml"];
    assert_eq!(commands.map(|command| level(&layers, command)), [Block, Warn, Shadow, Off, Auth]);
}

#[test]
fn an_exception_is_for_its_rule_and_its_target_alone() {
    let layers = owner("[[exceptions]]\nrule='work.delete'\ntarget='data/*.sqlite'\nreason='r'");
    let commands = [
        "rm data/dev.sqlite",
        "rm data/../.env",
        "rm data/dev.sqlite .env",
        "echo >data/dev.sqlite",
        "rm data/$x.sqlite",
    ];
    assert_eq!(commands.map(|command| level(&layers, command)), [Off, Auth, Auth, Auth, Auth]);
}

#[test]
fn custom_rules_see_through_spelling() {
    let layers = owner(
        r#"custom_rules = [
        {name='a', reason='r', commands=['make ship'], unless=['make -n'], stops=['make ship']},
        {name='b', reason='r', paths=['docs/*.md'], unless=['docs/draft.md'], level='block', stops=['rm docs/a.md']},
        {name='c', reason='r', paths=['~/Documents'], on=['read'], level='warn', stops=['cat ~/Documents/a']},
        {name='d', reason='r', tools=['bank/pay*'], stops=['bank/pay']}]"#,
    );
    let all = |commands: &[&str], expected| {
        commands.iter().for_each(|it| assert_eq!(level(&layers, it), expected, "{it}"))
    };
    all(
        &["t=ship; sudo env A=1 /usr/bin/make -j2 $t", "bash -c 'make ship'", "make -n ship; make ship"],
        Auth,
    );
    all(&["cd docs; sed -i s/a/b/ guide.md", "rm -r docs", "mv docs old", "git rm docs/guide.md"], Block);
    all(&["cat shared-link/taxes.pdf"], Warn);
    all(&["make -n ship", "echo make ship", "cat docs/guide.md", "touch docs/draft.md docs/a.txt"], Off);

    let call = |action| {
        level_of(&layers, &[""], &ToolCall { tool: "any".into(), cwd: PROJECT.into(), actions: vec![action] })
    };
    assert_eq!(call(Action::Edit { path: "docs/guide.md".into(), added: String::new() }), Block);
    assert_eq!(
        call(Action::Other { server: Some("bank".into()), name: "pay_now".into(), input: ().into() }),
        Auth
    );
}

/// The promise behind applying without a factor.
#[test]
fn a_change_that_is_said_to_loosen_nothing_lowers_no_call() {
    let tops =
        ["guarded=['dist']", "scratch=['src']", "protected_branches=['live']", "known_hosts=['example.com']"];
    let codes = ["*", "work.*", "work.delete", "ship.production", "strict.push", "strict.*"];
    let commands =
        ["rm -r dist", "rm -r src", "git push -f origin live", "curl example.com", "npm publish", "git push"];
    let mut random = fastrand::Rng::with_seed(7);
    let mut scope = |table: &str| {
        let mut lines = vec![format!("mode='{}'", random.choice(["light", "balanced", "strict"]).unwrap())];
        lines.retain(|_| random.bool());
        lines.extend(tops.iter().filter(|_| random.u8(..6) == 0).map(|line| line.to_string()));
        for code in codes {
            let level = random.choice(["shadow", "warn", "auth", "block"]).unwrap();
            lines.extend((random.u8(..6) == 0).then(|| format!("rules.'{code}'.level='{level}'")));
        }
        format!("{table}\n{}\n", lines.join("\n"))
    };
    let texts: Vec<String> = (0..40).map(|_| scope("") + &scope("[seats.project]")).collect();
    let policies: Vec<_> =
        texts.iter().map(|text| (text, layer(text), commands.map(|it| level(&owner(text), it)))).collect();
    let mut tightenings = 0;
    for (old_text, old, before) in &policies {
        for (new_text, _, after) in
            policies.iter().filter(|new| new.0 != *old_text && loosenings(old, &new.1).is_empty())
        {
            tightenings += 1;
            assert!(
                before.iter().zip(after).all(|(before, after)| before <= after),
                "{old_text}\nto\n{new_text}"
            );
        }
    }
    assert!(tightenings > 20, "{tightenings}");
}
