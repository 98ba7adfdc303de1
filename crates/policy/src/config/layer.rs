//! One policy file, checked and ready for use.

use std::rc::Rc;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::problem::Problem;
use super::validate::{self, Analyze};
use crate::evaluation::CustomRules;
use crate::settings::{CustomRule, Mode, RuleLevel, RuleSetting, Settings};

/// Keys as they were written, so that what a file leaves out can be told from a default.
pub(super) type Written = Map<String, Value>;

/// An empty one means the defaults.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layer {
    written: Rc<Written>,
    pub(super) custom: CustomRules,
}

impl Layer {
    /// Reads and checks a file. `analyze` gives the effects of the examples in its custom rules.
    pub fn parse(bytes: &[u8], analyze: Analyze) -> Result<Self, Problem> {
        let text = str::from_utf8(bytes).map_err(|error| {
            Problem::at(bytes, error.valid_up_to(), "this is not UTF-8. Save the file as UTF-8")
        })?;
        let text = text.trim_start_matches('\u{feff}');
        let unreadable = |error| Problem::from_toml(text, &error);
        let settings: Settings = toml::from_str(text).map_err(unreadable)?;
        validate::settings(&settings, analyze)
            .map_err(|(keys, message)| Problem::under(text, &keys, message))?;
        let mut written: Written = toml::from_str(text).map_err(unreadable)?;
        written.remove("custom_rules");
        Ok(Self { written: Rc::new(written), custom: CustomRules::new(&settings.custom_rules) })
    }

    /// A form that [`Layer::from_compiled`] reads many times faster than the file.
    pub fn compiled(&self) -> String {
        format!("{}\n{}", self.custom.lines(), Value::Object((*self.written).clone()))
    }

    pub fn from_compiled(mut compiled: String) -> Option<Self> {
        let end = compiled.rfind('\n')?;
        let written: Written = serde_json::from_str(&compiled[end..]).ok()?;
        // Another build may have compiled keys that this one does not have.
        Settings::deserialize(&written).ok()?;
        compiled.truncate(end);
        Some(Self { written: Rc::new(written), custom: CustomRules::from_lines(compiled) })
    }

    pub fn is_empty(&self) -> bool {
        self.written.keys().all(|key| key == "version") && self.custom.lines().is_empty()
    }

    /// Returns whether it is `other` with at most more custom rules, and so stops all that `other` does.
    pub(super) fn only_adds_rules_to(&self, other: &Self) -> bool {
        self.written == other.written && self.custom.lines().starts_with(other.custom.lines())
    }

    /// The seats that it has a section for.
    pub fn seats(&self) -> impl Iterator<Item = &str> {
        self.written
            .get("seats")
            .and_then(Value::as_object)
            .into_iter()
            .flat_map(Map::keys)
            .map(String::as_str)
    }

    pub fn custom_rules(&self) -> impl Iterator<Item = CustomRule> {
        self.custom.all()
    }

    /// Writes its keys over `below`, and then those of `seat`'s section.
    pub(super) fn lay_over(&self, mut below: Written, seat: &str) -> Written {
        let section = self.written.get("seats").and_then(|seats| seats.get(seat)?.as_object());
        for keys in std::iter::once(&*self.written).chain(section) {
            for (key, value) in keys.iter().filter(|(key, _)| *key != "seats") {
                let below = below.entry(key).or_insert(Value::Null);
                if key == "rules" {
                    give_way_to_patterns(below, value);
                }
                overlay(below, value);
            }
        }
        below
    }

    /// Returns what it says for `seat`, with defaults for the rest, and without its custom rules.
    pub fn settings(&self, seat: &str) -> Settings {
        settings(&self.lay_over(Written::new(), seat))
    }
}

pub(super) fn settings(written: &Written) -> Settings {
    // Each layer was read as `Settings` when it was parsed, and laying one over another keeps the types.
    // Should a section ever break that, the result must not be the defaults, which could be looser.
    Settings::deserialize(written).unwrap_or_else(|_| Settings {
        mode: Mode::Paranoid,
        rules: [("*".into(), RuleSetting { level: Some(RuleLevel::Block), release: None })].into(),
        ..Settings::default()
    })
}

/// Tables merge, lists add up, and any other value is replaced.
fn overlay(below: &mut Value, above: &Value) {
    match (below, above) {
        (Value::Object(below), Value::Object(above)) => {
            above.iter().for_each(|(key, value)| overlay(below.entry(key).or_insert(Value::Null), value));
        }
        (Value::Array(below), Value::Array(above)) => below.extend_from_slice(above),
        (below, above) => *below = above.clone(),
    }
}

/// Within one table an exact code beats a pattern, but a seat's pattern beats the general table's code.
fn give_way_to_patterns(below: &mut Value, above: &Value) {
    for (pattern, setting) in above.as_object().into_iter().flatten() {
        let rules = below.as_object_mut().into_iter().flatten();
        for (_, overridden) in rules.filter(|(code, _)| model::pattern::matches(pattern, code)) {
            overlay(overridden, setting);
        }
    }
}
