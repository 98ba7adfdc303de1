//! Tells a change that only tightens from one that needs a factor. In doubt, it is a loosening.

use std::collections::{BTreeMap, BTreeSet};

use model::RuleId;
use model::{Level, Release};
use serde_json::{Value, json};

use super::layer::Layer;
use crate::evaluation::Overrides;
use crate::rules;
use crate::settings::{CustomRule, Mode, Settings, level_name};

type Customs = BTreeMap<String, CustomRule>;

/// In words, each way in which `new` lets through what `old` would not.
pub fn loosenings(old: &Layer, new: &Layer) -> Vec<String> {
    loosenings_from(old, new, Mode::Light)
}

/// Like [`loosenings`], where a trusted project raises the mode to `least`: `shadow` for a rule that is off in the
/// owner's mode lowers it there.
pub fn loosenings_from(old: &Layer, new: &Layer, least: Mode) -> Vec<String> {
    let [old_rules, new_rules]: [Customs; 2] =
        [old, new].map(|layer| layer.custom_rules().map(|rule| (rule.code(), rule)).collect());
    let for_seat = |seat| {
        let (old, new) = (old.settings(seat), new.settings(seat));
        [lists(&old, &new), levels(&old, &new, &old_rules, &new_rules, least), sections(&old, &new)].concat()
    };
    let mut found = for_seat("");
    for seat in old.seats().chain(new.seats()).collect::<BTreeSet<_>>() {
        let its_own: Vec<_> =
            for_seat(seat).into_iter().filter(|loosening| !found.contains(loosening)).collect();
        found.extend(its_own.into_iter().map(|loosening| format!("for seat {seat}, {loosening}")));
    }
    for (code, old) in &old_rules {
        match new_rules.get(code) {
            None => found.push(format!("the rule {code} is removed")),
            Some(new) if !reaches_as_far(old, new) => found.push(format!("the rule {code} may match less")),
            Some(_) => {}
        }
    }
    found
}

fn reaches_as_far(old: &CustomRule, new: &CustomRule) -> bool {
    old.patterns().all(|pattern| new.patterns().any(|kept| kept == pattern))
        && old.accesses().iter().all(|access| new.accesses().contains(access))
        && new.unless.iter().all(|pattern| old.unless.contains(pattern))
}

fn lists(old: &Settings, new: &Settings) -> Vec<String> {
    let excepted = |settings: &Settings| -> Vec<String> {
        settings
            .exceptions
            .iter()
            .map(|exception| format!("{} on {}", exception.rule, exception.target))
            .collect()
    };
    let only_in_the_first = [
        (&old.guarded, &new.guarded, "is no longer guarded"),
        (&old.protected_branches, &new.protected_branches, "is no longer a protected branch"),
        (&new.scratch, &old.scratch, "becomes scratch"),
        (&new.build_folders, &old.build_folders, "becomes a build folder"),
        (&new.known_hosts, &old.known_hosts, "becomes a known host"),
        (&excepted(new), &excepted(old), "becomes an exception"),
    ];
    let mut found = Vec::from_iter(
        (new.mode < old.mode)
            .then(|| format!("the mode falls from {} to {}", old.mode.name(), new.mode.name())),
    );
    for (first, second, meaning) in only_in_the_first {
        found.extend(
            first.iter().filter(|item| !second.contains(item)).map(|item| format!("{item} {meaning}")),
        );
    }
    found
}

fn levels(
    old: &Settings,
    new: &Settings,
    old_rules: &Customs,
    new_rules: &Customs,
    least: Mode,
) -> Vec<String> {
    let [before, after] =
        [old, new].map(|settings| Overrides { rules: settings.rules.clone(), ..Overrides::default() });
    let compare = |code: RuleId, old_level: Level, new_level: Level| {
        let release = rules::find(code.as_str()).map_or(Release::Person, rules::release_of);
        let (was, was_released) = before.adjust(&code, old_level, release);
        match after.adjust(&code, new_level, release) {
            (is, _) if is < was => {
                Some(format!("{code} falls from {} to {}", level_name(was), level_name(is)))
            }
            (_, Release::Token) if (was, was_released) == (Level::Auth, Release::Person) => {
                Some(format!("{code} can be released by the agent's own token"))
            }
            _ => None,
        }
    };
    // A lower mode is reported as that, and not once more for each rule.
    let (old_mode, new_mode) = (old.mode.max(least), new.mode.max(old.mode).max(least));
    let built_in = rules::all()
        .filter_map(|rule| compare(RuleId::BuiltIn(rule.code), rule.level(old_mode), rule.level(new_mode)));
    // A ship gate, which any layer may bring, has a deploy ask in `light` too.
    let gated = compare(RuleId::BuiltIn(rules::DEPLOY.code), Level::Auth, Level::Auth)
        .filter(|_| old_mode == Mode::Light);
    let custom = old_rules.iter().filter_map(|(code, old)| {
        compare(RuleId::Custom(code.clone()), old.level.into(), new_rules.get(code)?.level.into())
    });
    let mut found: Vec<String> = built_in.chain(custom).collect();
    found.extend(gated.filter(|gated| !found.contains(gated)));
    found
}

fn sections(old: &Settings, new: &Settings) -> Vec<String> {
    let mut tightened = new.clone();
    tightened.tighten(old);
    let mut found = Vec::new();
    differences("", &json!(new), &json!(tightened), &mut found);
    found
}

fn differences(key: &str, new: &Value, tightened: &Value, found: &mut Vec<String>) {
    match (new, tightened) {
        (Value::Object(new), Value::Object(tightened)) => {
            for name in new.keys().chain(tightened.keys()).collect::<BTreeSet<_>>() {
                let [new, tightened] = [new, tightened].map(|table| table.get(name).unwrap_or(&Value::Null));
                differences(format!("{key}.{name}").trim_start_matches('.'), new, tightened, found);
            }
        }
        _ if new == tightened => {}
        (Value::Null, _) => found.push(format!("{key} is no longer set")),
        _ => found.push(format!("{key} becomes {new}")),
    }
}
