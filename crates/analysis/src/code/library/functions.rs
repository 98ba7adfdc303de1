//! Carries out the functions that `table` names, and the operators.

use model::value::{self, NAME, UNKNOWN};
use model::{Gap, secrets};

use super::table::{self, Semantics};
use super::{files, methods, path_text};
use crate::analyzer::Origin;
use crate::code::evaluator::Evaluator;
use crate::code::language::Language;
use crate::code::syntax;
use crate::code::value::{Arguments, Object, Value, combine, concatenate};
use crate::programs::values::formatted_time;

impl Evaluator<'_, '_> {
    pub fn call_library(&mut self, callee: &Object, arguments: &Arguments) -> Value {
        if let Some(operator) = callee.name.strip_prefix("operator.") {
            return self.operator(operator, arguments);
        }
        let Some(semantics) = table::lookup(&callee.name) else {
            return self.call_unlisted(callee, arguments);
        };
        let first = arguments.at(0);
        let result = match semantics {
            Semantics::File(call) => self.file(call, arguments),
            Semantics::Path(call) => self.path(call, arguments),
            Semantics::Process(call) => self.process(call, arguments),
            Semantics::Network(call) => self.network(call, callee, arguments),
            Semantics::Print => self.print(arguments),
            Semantics::Evaluate => self.run_code(&first),
            Semantics::Decode => self.decoded(&first),
            Semantics::Identity
                if arguments.0.get(1).is_some_and(|it| matches!(&*it.text(), "base64" | "hex")) =>
            {
                self.decoded(&first)
            }
            Semantics::Identity => return first,
            Semantics::Getenv => self.getenv(arguments),
            Semantics::LoadSecrets => self.load_secrets(arguments),
            Semantics::Require if callee.name.ends_with("createRequire") => {
                self.resolve(Object::named("require"))
            }
            Semantics::Require => self.require(&first.text()),
            Semantics::RunAsMain(option) => self.run_as_main(option, &first),
            Semantics::Substitute
                if secrets::drops_values(&first.text(), &arguments.at(1).text())
                    && arguments.plain().len() == 3 =>
            {
                Value::Text(self.analyzer.only_names(&arguments.at(2).text()))
            }
            Semantics::FindAll if secrets::matches_only_names(&first.text()) => {
                Value::Text(self.analyzer.only_names(&arguments.at(1).text()))
            }
            Semantics::Transform | Semantics::Substitute | Semantics::FindAll => {
                arguments.all().opaque_tainted()
            }
            Semantics::LoadJson => self.load_json(arguments),
            Semantics::Serialise => self.serialise(arguments),
            Semantics::Format => {
                methods::format(&first, arguments.all().flattened().get(1..).unwrap_or_default())
            }
            Semantics::Quote => first.map(value::quote),
            Semantics::Words => Value::Record(vec![("args".into(), first)]),
            Semantics::Number => Value::Text(NAME.into()),
            Semantics::Fresh => Value::Text(self.analyzer.fresh_name()),
            Semantics::FormatTime => first.map(formatted_time),
            Semantics::DeclareArgument => self.declare_argument(arguments),
            // Given a list, it does not read the command line.
            Semantics::ParseArguments if arguments.0.is_empty() => {
                Value::Record(self.process.declared_arguments.clone())
            }
            Semantics::ParseArguments => Value::unknown(),
            Semantics::Method(name) => {
                return self.method(&first, name, &Arguments(arguments.0.iter().skip(1).cloned().collect()));
            }
            Semantics::MethodOfSecond(name) => {
                return self.method(&Value::List(arguments.at(1).elements()), name, &Arguments(vec![first]));
            }
            Semantics::Collect if arguments.0.is_empty() => Value::List(Vec::new()),
            Semantics::Chain => return Value::List(arguments.0.iter().flat_map(Value::elements).collect()),
            Semantics::Collect => return Value::List(first.elements()),
            Semantics::Shift => self.shift(),
            Semantics::Member => self.member(&first, &arguments.at(1).text()),
            Semantics::Partial => {
                // With nothing but options, all that it works on is still to come.
                if arguments.0.iter().skip(1).any(|it| !matches!(it, Value::Record(_))) {
                    self.call_deferred(arguments);
                }
                return first;
            }
            Semantics::Thread => {
                self.call_deferred(arguments);
                return Value::Object(callee.clone());
            }
            Semantics::Defer => {
                return self
                    .call_deferred(arguments)
                    .unwrap_or_else(|| self.call_unlisted(callee, arguments));
            }
            Semantics::FetchSecret => {
                Value::Text(self.analyzer.tag(Origin::Secret(model::Secret::Output(callee.name.clone()))))
            }
            Semantics::Record => methods::record(arguments),
            Semantics::Zip => Value::List(vec![Value::List(
                arguments.0.iter().map(|it| Value::either(it.elements())).collect(),
            )]),
        };
        if table::passes_error_first(&callee.name) && self.language == Language::JavaScript {
            self.call_back_with(arguments, &Value::unknown(), &result);
            return result;
        }
        self.call_back(arguments, result)
    }

    fn call_unlisted(&mut self, callee: &Object, arguments: &Arguments) -> Value {
        // The name still counts in an imported module, whose code may not show all that it does.
        let imported = self.call_imported(callee, arguments);
        let result = self.call_service(callee, arguments);
        let result = self.call_back(arguments, result);
        Value::either(imported.into_iter().chain([result]))
    }

    fn operator(&mut self, name: &str, operands: &Arguments) -> Value {
        match (name, &operands.0[..]) {
            ("add", [Value::List(left), right]) => Value::List([left.clone(), right.elements()].concat()),
            ("add", [Value::Text(number), _] | [_, Value::Text(number)]) if number.parse::<u32>().is_ok() => {
                operands.all().opaque_tainted()
            }
            ("add", _) => concatenate(&operands.0),
            ("divide", _) => combine(&operands.0, path_text::join),
            ("bit_or", _) => {
                files::joined_flags(&operands.0).unwrap_or_else(|| operands.all().opaque_tainted())
            }
            ("negate", [value]) => value.map(|text| format!("-{text}")),
            ("or", _) => {
                let is_set = |value: &&Value| !matches!(value, Value::Text(text) if text.is_empty());
                Value::either(operands.0.iter().filter(is_set).cloned())
            }
            ("and", [.., last]) => last.clone(),
            ("import", [module, level]) => {
                self.load_local(&module.text(), level.text().parse().unwrap_or(0));
                Value::nothing()
            }
            ("import_all", [module]) => {
                self.variables.opened_modules.push(module.text());
                Value::nothing()
            }
            ("fork_without_end", _) => {
                self.analyzer.emit(model::Effect::ForkWithoutEnd);
                Value::nothing()
            }
            ("too_deep", _) => {
                self.budget.give_up(self.analyzer);
                Value::unknown()
            }
            _ => Value::unknown(),
        }
    }

    /// Calls the function that another is handed, and returns `None` where there is none.
    ///
    /// It is the option `target` or the first function among `arguments`. It gets the options `args` and `kwargs`,
    /// or else the arguments that follow it.
    fn call_deferred(&mut self, arguments: &Arguments) -> Option<Value> {
        let is_function = |value: &Value| match value {
            Value::Object(object) => table::lookup(&object.name).is_some(),
            value => matches!(value, Value::Function(_)),
        };
        let (function, following) = match arguments.option("target") {
            Some(target) => (target, &[][..]),
            None => {
                let may_be_method = matches!(arguments.0.first(), Some(Value::Object(_) | Value::Either(_)));
                let at = arguments.0.iter().position(is_function).or(may_be_method.then_some(0))?;
                // JavaScript's timers have their delay in between.
                let delay = usize::from(self.language == Language::JavaScript);
                (&arguments.0[at], arguments.0.get(at + 1 + delay..).unwrap_or_default())
            }
        };
        let mut given = arguments.option("args").map_or_else(|| following.to_vec(), Value::elements);
        given.extend(arguments.option("kwargs").cloned());
        Some(self.maybe(|this| this.apply(function, &Arguments(given))))
    }

    fn shift(&mut self) -> Value {
        let given =
            self.variables.get("$ARGV").cloned().unwrap_or_else(|| self.resolve(Object::named("$ARGV")));
        let mut given = given.elements().into_iter();
        let first = given.next().unwrap_or_else(Value::unknown);
        self.variables.set("$ARGV", Value::List(given.collect()), false);
        first
    }

    fn require(&mut self, module: &str) -> Value {
        self.analyzer.loaded_secrets |= module == "dotenv/config";
        if module.ends_with(".json") {
            return self.contents(&Value::Text(module.into()));
        }
        self.load_local(module, 0);
        let name = match module.trim_start_matches("node:").trim_end_matches("/promises") {
            "fs-extra" | "graceful-fs" => "fs",
            "node-fetch" => "fetch",
            "simple-git" => "simpleGit",
            name => name,
        };
        self.import(name)
    }

    pub fn print(&mut self, arguments: &Arguments) -> Value {
        let shown =
            arguments.0.iter().filter(|it| ["file", "end", "sep"].iter().all(|key| it.field(key).is_none()));
        let line = shown.map(Value::text).collect::<Vec<_>>().join(" ") + "\n";
        match arguments.option("file") {
            Some(Value::File { path, .. }) => self.append(path, &line),
            _ => self.show(&line),
        }
        Value::unknown()
    }

    /// `json.dump` has the file to write to second.
    fn serialise(&mut self, arguments: &Arguments) -> Value {
        let text = format!("{UNKNOWN}{}", arguments.at(0).serialised());
        if let Some(file @ (Value::File { .. } | Value::Object(_))) = arguments.0.get(1) {
            self.method(file, "write", &Arguments(vec![Value::Text(text.clone())]));
        }
        Value::Text(text)
    }

    fn decoded(&mut self, encoded: &Value) -> Value {
        Value::Text(encoded.tainted_text() + &self.analyzer.tag(Origin::Unseen("decoded code")))
    }

    /// Evaluating computed text is ordinary, so only downloaded and decoded text counts as unseen.
    fn run_code(&mut self, code: &Value) -> Value {
        let mut results = Vec::new();
        for text in code.texts() {
            if self.analyzer.origins(&text).any(|origin| matches!(origin, Origin::Unseen(_))) {
                self.analyzer.unseen(&text);
            }
            let text = self.analyzer.read_in(&text);
            if self.budget.oversized.any && text.chars().all(value::is_hole) {
                self.analyzer.gap(Gap::Code("code from a value that is too large to follow"));
            }
            results.push(self.program(&syntax::lower(&text, self.language).tree, text.len()));
        }
        Value::either(results)
    }

    fn load_secrets(&mut self, arguments: &Arguments) -> Value {
        self.analyzer.loaded_secrets = true;
        if self.language == Language::Python {
            return Value::unknown();
        }
        let file = arguments.option("path").cloned().unwrap_or(Value::Text(".env".into()));
        self.contents(&file)
    }
}
