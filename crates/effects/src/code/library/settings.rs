//! Secret files that are parsed into settings, whose names may be shown and whose values may not.

use crate::analyzer::Origin;
use crate::code::evaluate::Evaluator;
use crate::code::value::{Arguments, Value};

/// A record with unknown names, any of whose values may hold `contents`.
pub fn of(contents: Value) -> Value {
    Value::Record(vec![(String::new(), contents)])
}

impl Evaluator<'_, '_> {
    /// What `parser` becomes, where it is a `ConfigParser` and `method` reads a secret into it.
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
        .blurred();
        let is_secret = self.analyzer.secrets_in(&contents).next().is_some();
        is_secret.then(|| of(Value::Text(contents)))
    }

    /// Python's `json.load`. A loop over an object yields only names, but one over an array yields values.
    pub fn load_json(&self, arguments: &Arguments) -> Value {
        let contents = arguments.all().blur();
        match self.analyzer.sole_origin(&arguments.at(0).text()) {
            Some(Origin::Contents(file)) if self.analyzer.is_secret(&file) && self.holds_object(&file) => {
                of(contents)
            }
            _ => contents,
        }
    }

    fn holds_object(&self, file: &str) -> bool {
        self.analyzer.world.read(file).is_ok_and(|text| text.trim_start().starts_with('{'))
    }
}
