//! A snippet's own command line, as Python's `argparse` reads it.

use crate::code::evaluator::Evaluator;
use crate::code::value::{Arguments, Value};
use crate::options::Options;

impl Evaluator<'_, '_> {
    /// Notes what `add_argument` makes of the command line. What it cannot tell plainly is unknown.
    pub fn declare_argument(&mut self, arguments: &Arguments) -> Value {
        let names: Vec<String> = arguments.plain().iter().map(Value::text).collect();
        let name =
            arguments.option("dest").map(Value::text).or(names.iter().max_by_key(|name| name.len()).cloned());
        let (options, default) =
            (Options::new(self.call.arguments, ""), arguments.option("default").cloned());
        let given = if names.iter().any(|name| name.starts_with('-')) {
            options.value(&names.join(" ")).map(|text| Value::Text(text.into()))
        } else {
            // Which operand is this one's depends on the others.
            (!options.operands.is_empty())
                .then(|| Value::any_of(options.operands.iter().map(|it| it.to_string())))
        };
        let is_plain = ["nargs", "action"].iter().all(|key| arguments.option(key).is_none());
        let value = given.or(default).filter(|_| is_plain).unwrap_or_else(Value::unknown);
        self.process
            .declared_arguments
            .extend(name.map(|name| (name.trim_start_matches('-').replace('-', "_"), value)));
        Value::unknown()
    }
}
