//! The checks on a policy that its types cannot make.

use std::collections::HashSet;

use model::pattern::{is_pattern, matches};
use model::{EffectRecord, ToolCall};
use world::World;
use world::fake::{Fake, PROJECT};

use super::problem::suggestion;
use crate::evaluation::{CustomRules, Enforced, Evaluation, Overrides, Placed};
use crate::rules::{self, Rule};
use crate::settings::{CustomRule, ReleasedBy, RuleLevel, Settings, Ship, Undo};

/// Returns the effects of a call. The policy does not analyse, so whoever loads one lends it this.
pub type Analyze = fn(&ToolCall, &dyn World) -> Vec<EffectRecord>;

/// The keys that lead to what is wrong, and what is.
pub type Checked = Result<(), (Vec<String>, String)>;

fn require(holds: bool, key: &str, message: impl Into<String>) -> Checked {
    if holds { Ok(()) } else { Err((vec![key.into()], message.into())) }
}

fn under(outer: &str, inner: impl ToString, checked: Checked) -> Checked {
    checked.map_err(|(keys, message)| ([vec![outer.into(), inner.to_string()], keys].concat(), message))
}

fn each(key: &str, items: &[String], problem: impl Fn(&str) -> Option<&'static str>) -> Checked {
    items.iter().enumerate().try_for_each(|(number, item)| {
        let problem = if item.trim().is_empty() || item.contains(char::is_control) {
            Some("is empty or holds a control character")
        } else {
            problem(item)
        };
        under(key, number, problem.map_or(Ok(()), |problem| Err((Vec::new(), format!("`{item}` {problem}")))))
    })
}

pub fn settings(settings: &Settings, analyze: Analyze) -> Checked {
    require(
        settings.version.is_none_or(|version| version == 1),
        "version",
        "this Shutgate reads only version 1",
    )?;
    let mut names = HashSet::new();
    let world = Fake::empty();
    for (number, rule) in settings.custom_rules.iter().enumerate() {
        let is_new =
            require(names.insert(&rule.name), "name", format!("there are two rules named `{}`", rule.name));
        under("custom_rules", number, is_new.and_then(|()| custom_rule(rule, &world, analyze)))?;
    }
    let codes: Vec<String> = rules::all()
        .map(|rule| rule.code.into())
        .chain(settings.custom_rules.iter().map(CustomRule::code))
        .collect();
    scope(settings, &codes)?;
    settings.seats.iter().try_for_each(|(name, section)| under("seats", name, seat(name, section, &codes)))
}

fn seat(name: &str, section: &Settings, codes: &[String]) -> Checked {
    require(!name.is_empty(), "", "a seat needs a name")?;
    require(section.version.is_none(), "version", "`version` belongs at the top of the file")?;
    require(!section.require_audit, "require_audit", "`require_audit` belongs at the top of the file")?;
    require(section.seats.is_empty(), "seats", "a seat has no seats")?;
    let hint = r#"custom rules belong at the top. Give one a level for a seat with [seats.NAME.rules."custom.RULE"]"#;
    require(section.custom_rules.is_empty(), "custom_rules", hint)?;
    scope(section, codes)
}

/// Checks what both the top of a file and a seat's section may hold.
fn scope(settings: &Settings, codes: &[String]) -> Checked {
    let directory = |directory: &str| {
        path_problem(directory).or(directory.contains('*').then_some("must be a folder, not a pattern"))
    };
    each("guarded", &settings.guarded, directory)?;
    each("scratch", &settings.scratch, directory)?;
    each("build_folders", &settings.build_folders, |name| {
        name.contains(['/', '*']).then_some("must be a folder's plain name")
    })?;
    each("protected_branches", &settings.protected_branches, |_| None)?;
    each("known_hosts", &settings.known_hosts, |host| {
        host.contains('/').then_some("must be a host's name, not an address")
    })?;
    guards(settings)?;
    for (pattern, setting) in &settings.rules {
        let lowers = setting.level.is_some_and(|level| level < RuleLevel::Block)
            || setting.release == Some(ReleasedBy::Token);
        under("rules", pattern, rule_named(pattern, lowers, codes, ""))?;
    }
    for (number, exception) in settings.exceptions.iter().enumerate() {
        let is_narrow = exception.target.contains(char::is_alphanumeric);
        let checked =
            require(!is_pattern(&exception.rule), "rule", "an exception is for one rule, not a pattern")
                .and_then(|()| rule_named(&exception.rule, true, codes, "rule"))
                .and(require(
                    is_narrow,
                    "target",
                    "an exception needs a narrower target. To lower the whole rule, set its level",
                ))
                .and(require(
                    path_problem(&exception.target).is_none(),
                    "target",
                    "only `~/` is expanded in a target",
                ))
                .and(require(!exception.reason.trim().is_empty(), "reason", "an exception needs a reason"));
        under("exceptions", number, checked)?;
    }
    Ok(())
}

fn guards(settings: &Settings) -> Checked {
    let Settings { ship, lint, brief, future_time, accounts, lanes, room, spend, .. } = settings;
    let within = |section: &str, checked: Checked| {
        checked.map_err(|(keys, message)| ([vec![section.into()], keys].concat(), message))
    };
    let patterns = [
        ("lint", "commands", &lint.commands),
        ("brief", "commands", &brief.commands),
        ("accounts", "blocked", &accounts.blocked),
        ("accounts", "sign_in", &accounts.sign_in),
        ("lanes", "waits", &lanes.waits),
        ("lanes", "long", &lanes.long),
        ("room", "heavy", &room.heavy),
        ("spend", "paid", &spend.paid),
    ];
    for (section, key, patterns) in patterns {
        within(section, each(key, patterns, |_| None))?;
    }
    within("future_time", each("paths", &future_time.paths, path_problem))?;
    for (key, amount) in [("cap", spend.cap), ("ceiling", spend.ceiling)] {
        let is_money = amount.is_none_or(|amount| amount.is_finite() && amount >= 0.0);
        within("spend", require(is_money, key, format!("`{key}` must be an amount, and not negative")))?;
    }
    within("ship", ship_section(ship))
}

fn ship_section(ship: &Ship) -> Checked {
    let Ship { check, report, preview, check_preview, promote, production, only_run: _ } = ship;
    // Each with the key that it is of no use without.
    let keys = [
        ("check", check, "check", check),
        ("report", report, "check", check),
        ("preview", preview, "promote", promote),
        ("check_preview", check_preview, "preview", preview),
        ("promote", promote, "production", production),
        ("production", production, "promote", promote),
    ];
    for (key, text, needs, needed) in keys {
        let Some(text) = text else { continue };
        require(!text.trim().is_empty(), key, format!("`{key}` is empty"))?;
        require(needed.is_some(), key, format!("`{key}` needs `{needs}` beside it"))?;
    }
    let is_url = |url: &String| url.starts_with("https://") || url.starts_with("http://");
    require(
        production.as_ref().is_none_or(is_url),
        "production",
        "`production` must begin with https:// or http://",
    )?;
    let is_relative = |file: &String| !file.starts_with(['/', '~', '$']) && !file.contains("..");
    require(
        report.as_ref().is_none_or(is_relative),
        "report",
        "`report` must lie in the project, and be relative to it",
    )
}

fn path_problem(path: &str) -> Option<&'static str> {
    let names_a_user = path.strip_prefix('~').is_some_and(|rest| !rest.is_empty() && !rest.starts_with('/'));
    (names_a_user || path.starts_with('$'))
        .then_some("is not expanded. Write it in full, or start it with `~/`")
}

fn rule_named(pattern: &str, lowers: bool, codes: &[String], key: &str) -> Checked {
    if !codes.iter().any(|code| matches(pattern, code)) {
        let hint = suggestion(pattern, codes.iter().map(String::as_str))
            .unwrap_or("`shutgate rules` lists them".into());
        return require(false, key, format!("there is no rule `{pattern}`. {hint}"));
    }
    let always_blocks = rules::find(pattern).is_some_and(Rule::always_blocks);
    require(!(lowers && always_blocks), key, format!("`{pattern}` always blocks, and no policy can lower it"))
}

fn custom_rule(rule: &CustomRule, world: &Fake, analyze: Analyze) -> Checked {
    let is_plain =
        !rule.name.is_empty() && rule.name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    require(is_plain, "name", "a rule's name is made of letters, digits, `-`, `_` and `.`")?;
    require(!rule.reason.trim().is_empty(), "reason", "a rule needs a reason")?;
    require(rule.patterns().next().is_some(), "", "a rule needs `commands`, `paths` or `tools`")?;
    require(rule.on.is_empty() || !rule.paths.is_empty(), "on", "`on` goes with `paths`")?;
    require(!rule.stops.is_empty(), "", "a rule needs an example of what it `stops`")?;
    each("paths", &rule.paths, path_problem)?;
    for (key, patterns) in [("commands", &rule.commands), ("tools", &rule.tools), ("unless", &rule.unless)] {
        each(key, patterns, |_| None)?;
    }

    let overrides = Overrides {
        custom: vec![Placed::new(CustomRules::new(std::slice::from_ref(rule)))],
        ..Overrides::default()
    };
    let (policies, undo, code) =
        ([Enforced { overrides, ..Enforced::default() }], Undo::default(), rule.code());
    let fires = |example: &str| {
        // An example is taken both as a command and as a tool's name.
        let call = ToolCall { tool: example.into(), ..ToolCall::shell(example, PROJECT) };
        let mut evaluation = Evaluation::new(&policies, &undo, PROJECT, Some(&call), world);
        evaluation.add(analyze(&call, world));
        evaluation.finish().findings.iter().any(|finding| finding.rule.as_str() == code)
    };
    let examples = [("stops", &rule.stops, true, "does not stop"), ("passes", &rule.passes, false, "stops")];
    for (key, examples, should_fire, wrong) in examples {
        for (number, example) in examples.iter().enumerate() {
            let message = format!("the rule `{}` {wrong} its example `{example}`", rule.name);
            under(key, number, require(fires(example) == should_fire, "", message))?;
        }
    }
    Ok(())
}
