//! What calls into libraries do. `table` names the functions, `methods` has the methods of plain
//! values, and the other files carry out one kind of call each.

mod arguments;
mod commands;
mod data;
mod files;
mod methods;
mod network;
mod paths;
mod processes;
mod settings;
mod table;

use model::secrets;
use model::value::{self, JOB, NAME, UNKNOWN};
use table::Does;

use super::Language;
use super::evaluate::Evaluator;
use super::value::{Arguments, Object, Value, combine, concatenate};
use crate::analyzer::Origin;
use crate::programs;

/// A longer chain of calls keeps only its library and its end.
const LONGEST_NAME: usize = 400;

impl Evaluator<'_, '_> {
    /// A name that the snippet has not assigned.
    pub fn global(&mut self, name: &str) -> Value {
        let mut qualified = self.opened_modules.iter().map(|module| format!("{module}.{name}"));
        let imported = qualified.find(|name| table::lookup(name).is_some());
        self.library(imported.as_deref().unwrap_or(name), None)
    }

    /// What a dotted name stands for.
    pub fn library(&mut self, name: &str, origin: Option<String>) -> Value {
        let arguments = |skipped: usize| {
            let given = self.call.arguments.iter().cloned().map(Value::Text);
            Value::List(std::iter::repeat_n(Value::unknown(), skipped).chain(given).collect())
        };
        match name {
            "os.environ" | "process.env" | "Bun.env" | "Deno.env" | "ENV" | "$ENV" | "$_ENV" | "ENVIRON" => {
                Value::Environment(self.analyzer.environment_dump(self.call.variables))
            }
            "sys.stdin" | "process.stdin" | "STDIN" | "ARGF" | "$stdin" | "$_" => Value::Text(self.input()),
            "sys.argv" | "$argv" => arguments(1),
            "ARGV" | "$ARGV" => arguments(0),
            "process.argv" => arguments(1 + usize::from(self.own_file().is_some())),
            "sys.executable" => Value::Text("python3".into()),
            "process.execPath" => Value::Text("node".into()),
            "process.pid" | "$$" => Value::Text(JOB.into()),
            "os.sep" | "os.path.sep" | "path.sep" => Value::Text("/".into()),
            "os.devnull" => Value::Text("/dev/null".into()),
            "__file__" | "__filename" | "__FILE__" | "import.meta.url" | "import.meta.filename" => {
                Value::Text(self.own_file().unwrap_or_else(value::unknown))
            }
            "__dirname" | "__DIR__" | "import.meta.dirname" | "import.meta.dir" => {
                Value::Text(self.own_file().map_or(".".into(), |file| paths::parent(&file)))
            }
            _ => Value::Object(Object { name: name.into(), origin }),
        }
    }

    fn input(&self) -> String {
        if value::is_known(self.call.stdin) { UNKNOWN.into() } else { self.call.stdin.into() }
    }

    /// The file that holds the code. An interpreter's name has no such ending.
    fn own_file(&self) -> Option<String> {
        let is_file = model::path::extension(self.call.name).starts_with(char::is_alphabetic);
        is_file.then(|| self.analyzer.absolute(self.call.name))
    }

    pub fn library_member(&mut self, object: &Object, key: &str) -> Value {
        let mut name = match key {
            "default" | "promises" | "posix" => object.name.clone(),
            _ if matches!(object.name.as_str(), "builtins" | "globalThis" | "global") => key.into(),
            _ => format!("{}.{}", object.name, key.strip_suffix("Sync").unwrap_or(key)),
        };
        if name.len() > LONGEST_NAME {
            name.replace_range(
                name.floor_char_boundary(LONGEST_NAME / 4)
                    ..name.floor_char_boundary(name.len() - LONGEST_NAME / 2),
                "",
            );
        }
        self.library(&name, object.origin.clone())
    }

    pub fn call_library(&mut self, callee: &Object, arguments: &Arguments) -> Value {
        if let Some(operator) = callee.name.strip_prefix("operator.") {
            return self.operator(operator, arguments);
        }
        let Some(does) = table::lookup(&callee.name) else {
            if table::defers(&callee.name)
                && let Some(result) = self.call_handed(arguments)
            {
                return result;
            }
            let result = self.call_service(callee, arguments);
            return self.call_back(arguments, result);
        };
        let first = arguments.at(0);
        let result = match does {
            Does::File(call) => self.file(call, arguments),
            Does::Path(call) => self.path(call, arguments),
            Does::Process(call) => self.process(call, arguments),
            Does::Network(call) => self.network(call, callee, arguments),
            Does::Print => self.print(arguments),
            Does::Evaluate => self.run_code(&first),
            Does::Decode => self.decoded(&first),
            Does::Same if arguments.0.get(1).is_some_and(|it| matches!(&*it.text(), "base64" | "hex")) => {
                self.decoded(&first)
            }
            Does::Same => return first,
            Does::Getenv => self.getenv(arguments),
            Does::LoadSecrets => self.load_secrets(arguments),
            Does::Require if callee.name.ends_with("createRequire") => self.library("require", None),
            Does::Require => self.require(&first.text()),
            Does::Substitute
                if secrets::drops_values(&first.text(), &arguments.at(1).text())
                    && arguments.plain().len() == 3 =>
            {
                Value::Text(self.analyzer.only_names(&arguments.at(2).text()))
            }
            Does::FindAll if secrets::matches_only_names(&first.text()) => {
                Value::Text(self.analyzer.only_names(&arguments.at(1).text()))
            }
            Does::Transform | Does::Substitute | Does::FindAll => arguments.all().opaque_tainted(),
            Does::LoadJson => self.load_json(arguments),
            Does::Serialise => self.serialise(arguments),
            Does::Format => methods::format(&first, arguments.all().flattened().get(1..).unwrap_or_default()),
            Does::Quote => first.map(value::quote),
            Does::Words => Value::Record(vec![("args".into(), first)]),
            Does::Number => Value::Text(NAME.into()),
            Does::Fresh => Value::Text(self.analyzer.fresh_name()),
            Does::FormatTime => first.map(programs::formatted_time),
            Does::DeclareArgument => self.declare_argument(arguments),
            // Given a list, it does not read the command line.
            Does::ParseArguments if arguments.0.is_empty() => Value::Record(self.declared.clone()),
            Does::ParseArguments => Value::unknown(),
            Does::Method(name) => {
                return self.method(&first, name, &Arguments(arguments.0.iter().skip(1).cloned().collect()));
            }
            Does::MethodOfSecond(name) => {
                return self.method(&Value::List(arguments.at(1).elements()), name, &Arguments(vec![first]));
            }
            Does::Collect if arguments.0.is_empty() => Value::List(Vec::new()),
            Does::Collect if callee.name == "itertools.chain" => {
                return Value::List(arguments.0.iter().flat_map(Value::elements).collect());
            }
            Does::Collect => return Value::List(first.elements()),
            Does::Shift => self.shift(),
            Does::Member => self.member(&first, &arguments.at(1).text()),
            Does::Partial => {
                // With nothing but options, all that it works on is still to come.
                if arguments.0.iter().skip(1).any(|it| !matches!(it, Value::Record(_))) {
                    self.call_handed(arguments);
                }
                return first;
            }
            Does::Thread => return self.thread(callee, arguments),
            Does::FetchSecret => {
                Value::Text(self.analyzer.tag(Origin::Secret(model::Secret::Output(callee.name.clone()))))
            }
            Does::Record => methods::record(arguments),
            Does::Zip => Value::List(vec![Value::List(
                arguments.0.iter().map(|it| Value::either(it.elements())).collect(),
            )]),
        };
        self.call_back(arguments, result)
    }

    fn operator(&mut self, name: &str, operands: &Arguments) -> Value {
        match (name, &operands.0[..]) {
            ("add", [Value::List(left), right]) => Value::List([left.clone(), right.elements()].concat()),
            ("add", [Value::Text(number), _] | [_, Value::Text(number)]) if number.parse::<u32>().is_ok() => {
                operands.all().opaque_tainted()
            }
            ("add", _) => concatenate(&operands.0),
            ("divide", _) => combine(&operands.0, paths::join),
            ("negate", [value]) => value.map(|text| format!("-{text}")),
            ("or", _) => {
                let is_set = |value: &&Value| !matches!(value, Value::Text(text) if text.is_empty());
                Value::either(operands.0.iter().filter(is_set).cloned())
            }
            ("and", [.., last]) => last.clone(),
            ("import_all", [module]) => {
                self.opened_modules.push(module.text());
                Value::nothing()
            }
            ("fork_without_end", _) => {
                self.analyzer.emit(model::Effect::ForkWithoutEnd);
                Value::nothing()
            }
            ("too_deep", _) => {
                self.give_up();
                Value::unknown()
            }
            _ => Value::unknown(),
        }
    }

    /// Calls the first function among `arguments` with those that follow it, or with their list `args`.
    fn call_handed(&mut self, arguments: &Arguments) -> Option<Value> {
        let is_function = |value: &Value| match value {
            Value::Object(object) => table::lookup(&object.name).is_some(),
            value => matches!(value, Value::Function(_)),
        };
        let may_be_method = matches!(arguments.0.first(), Some(Value::Object(_) | Value::Either(_)));
        let at = arguments.0.iter().position(is_function).or(may_be_method.then_some(0))?;
        let mut given =
            arguments.option("args").map_or_else(|| arguments.0[at + 1..].to_vec(), Value::elements);
        // JavaScript's timers have their delay in between.
        if self.language == Language::JavaScript && !given.is_empty() {
            given.remove(0);
        }
        Some(self.maybe(|this| this.apply(&arguments.0[at], &Arguments(given))))
    }

    fn thread(&mut self, class: &Object, arguments: &Arguments) -> Value {
        let mut given = arguments.option("args").map(Value::elements).unwrap_or_default();
        given.extend(arguments.option("kwargs").cloned());
        let target = arguments.option("target").cloned().unwrap_or_else(|| arguments.at(1));
        self.maybe(|this| this.apply(&target, &Arguments(given)));
        Value::Object(class.clone())
    }

    fn shift(&mut self) -> Value {
        let given = self.variables.get("$ARGV").cloned().unwrap_or_else(|| self.library("$ARGV", None));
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
        let name = match module.trim_start_matches("node:").trim_end_matches("/promises") {
            "fs-extra" | "graceful-fs" => "fs",
            "node-fetch" => "fetch",
            "simple-git" => "simpleGit",
            name => name,
        };
        self.library(name, None)
    }

    fn print(&mut self, arguments: &Arguments) -> Value {
        let shown =
            arguments.0.iter().filter(|it| ["file", "end", "sep"].iter().all(|key| it.field(key).is_none()));
        let line = shown.map(Value::text).collect::<Vec<_>>().join(" ") + "\n";
        match arguments.option("file") {
            Some(Value::File { path, .. }) => self.append(path, &line),
            _ => self.show(&line),
        }
        Value::unknown()
    }

    pub fn show(&mut self, text: &str) {
        self.printed.extend((self.doubt > 0).then_some(UNKNOWN));
        self.printed.push_str(text);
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
        Value::Text(encoded.blurred() + &self.analyzer.tag(Origin::Unseen("decoded code")))
    }

    /// Evaluating computed text is ordinary, so only downloaded and decoded text counts as unseen.
    fn run_code(&mut self, code: &Value) -> Value {
        let mut results = Vec::new();
        for text in code.texts() {
            if self.analyzer.origins(&text).any(|origin| matches!(origin, Origin::Unseen(_))) {
                self.analyzer.unseen(&text);
            }
            let text = self.analyzer.read_in(&text);
            results.push(self.source(&text));
        }
        Value::either(results)
    }

    /// A name, and perhaps a default.
    pub fn getenv(&mut self, arguments: &Arguments) -> Value {
        if arguments.0.is_empty() {
            return self.library("os.environ", None);
        }
        let values = arguments.at(0).texts().into_iter().map(|name| {
            let name = name.as_str();
            if !value::is_known(name) {
                return self.library("os.environ", None).opaque_tainted();
            }
            let set = self.call.variables.exported(name).or_else(|| self.analyzer.variable(name));
            set.map(Value::Text).or(arguments.0.get(1).cloned()).unwrap_or_else(Value::nothing)
        });
        Value::either(values)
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
