//! Secret files that are parsed into settings, whose names may be shown and whose values may not.

use std::collections::BTreeSet;

use model::Fact;
use model::secrets;

use crate::analyzer::Origin;
use crate::code::evaluator::Evaluator;
use crate::code::value::{Arguments, Value};

/// The key of a `ConfigParser`'s sections. Its hole, `model::value::NAME`, lets it match any name.
const ANY_SECTION: &str = "[\u{100001}]";

/// A record with unknown names, any of whose values may hold `contents`.
pub fn of(contents: Value) -> Value {
    Value::Record(vec![(String::new(), contents)])
}

impl Evaluator<'_, '_> {
    /// Returns what `parser` becomes, where it is a `ConfigParser` and `method` reads a secret into it.
    pub fn secret_settings(&mut self, parser: &Value, method: &str, arguments: &Arguments) -> Option<Value> {
        if !matches!(parser, Value::Object(parser) if parser.name.starts_with("configparser.")) {
            return None;
        }
        let source = arguments.at(0);
        let contents = match method {
            "read" => self.contents(&Value::either(source.flattened())),
            "read_file" | "read_string" => source,
            _ => return None,
        }
        .tainted_text();
        self.analyzer.secrets_in(&contents).next()?;
        let plain = self.plain_names(&contents).into_iter().map(|name| (name, Value::unknown()));
        let section = Value::Record(plain.chain([(String::new(), Value::Text(contents))]).collect());
        Some(Value::Record(vec![(ANY_SECTION.into(), section)]))
    }

    /// Returns the settings that give nothing away, where `contents` stands for one secret file.
    fn plain_names(&self, contents: &str) -> Vec<String> {
        let [Origin::Contents(file)] = self.analyzer.origins(contents).collect::<Vec<_>>()[..] else {
            return Vec::new();
        };
        // Where the file cannot be read, no setting is known to be plain.
        let Fact::Known(text) = self.analyzer.world.read(file) else { return Vec::new() };
        let settings = text.lines().filter_map(|line| line.split_once(['=', ':']));
        let (secret, plain): (Vec<_>, Vec<_>) =
            settings.map(|(name, text)| (name.trim(), text.trim())).partition(|(name, text)| {
                secrets::hints_at_secret(name) || secrets::is_secret_setting(name, text)
            });
        let secret: BTreeSet<&str> = secret.into_iter().map(|(name, _)| name).collect();
        plain.into_iter().filter(|(name, _)| !secret.contains(name)).map(|(name, _)| name.into()).collect()
    }

    /// Follows the methods of a `ConfigParser` that has read a secret, where they are not a record's.
    pub fn parser_method(&mut self, parser: &Value, name: &str, arguments: &Arguments) -> Option<Value> {
        let section = parser.field(ANY_SECTION)?;
        Some(match name {
            "sections" | "options" | "has_section" | "has_option" => Value::unknown(),
            "get" | "getint" | "getfloat" | "getboolean" => self.member(section, &arguments.at(1).text()),
            "write" => self.method(&arguments.at(0), "write", &Arguments(vec![section.opaque_tainted()])),
            _ => return None,
        })
    }

    /// Python's `json.load`. A loop over an object yields only names, but one over an array yields values.
    pub fn load_json(&self, arguments: &Arguments) -> Value {
        let contents = arguments.all().opaque_tainted();
        match self.analyzer.sole_origin(&arguments.at(0).text()) {
            Some(Origin::Contents(file)) if self.analyzer.is_secret(&file) && self.holds_object(&file) => {
                of(contents)
            }
            _ => contents,
        }
    }

    fn holds_object(&self, file: &str) -> bool {
        self.analyzer.world.read(file).is_certainly(|text| text.trim_start().starts_with('{'))
    }
}
