//! What the names of libraries and of environment variables stand for.

use model::value::{self, JOB, UNKNOWN};

use super::{path_text, table};
use crate::code::evaluator::Evaluator;
use crate::code::value::{Arguments, Object, Value};

/// A longer chain of calls keeps only its library and its end.
const MAX_NAME: usize = 400;

impl Evaluator<'_, '_> {
    /// A name that the snippet has not assigned.
    pub fn global(&mut self, name: &str) -> Value {
        let mut qualified = self.variables.opened_modules.iter().map(|module| format!("{module}.{name}"));
        let imported = qualified.find(|name| {
            table::lookup(name).is_some() || !self.modules.callees(name, &self.variables).is_empty()
        });
        self.resolve(Object::named(imported.as_deref().unwrap_or(name)))
    }

    /// Loads the library with the dotted `name`.
    pub fn import(&mut self, name: &str) -> Value {
        self.databases.load(name);
        self.resolve(Object::named(name))
    }

    /// Returns what `object` stands for, which is itself unless its name is that of a known value.
    pub fn resolve(&mut self, object: Object) -> Value {
        let arguments = |skipped: usize| {
            let given = self.call.arguments.iter().cloned().map(Value::Text);
            Value::List(std::iter::repeat_n(Value::unknown(), skipped).chain(given).collect())
        };
        match object.name.as_str() {
            "os.environ" | "process.env" | "Bun.env" | "Deno.env" | "ENV" | "$ENV" | "$_ENV" | "ENVIRON" => {
                Value::Environment(self.analyzer.environment_dump(self.call.variables))
            }
            "sys.stdin" | "process.stdin" | "STDIN" | "ARGF" | "$stdin" | "$_" => Value::Text(self.input()),
            "sys.argv" | "$argv" => arguments(1),
            "ARGV" | "$ARGV" => arguments(0),
            "process.argv" => arguments(1 + usize::from(self.entry_file().is_some())),
            "sys.executable" => Value::Text("python3".into()),
            "process.execPath" => Value::Text("node".into()),
            "process.pid" | "$$" => Value::Text(JOB.into()),
            "os.sep" | "os.path.sep" | "path.sep" => Value::Text("/".into()),
            "os.devnull" => Value::Text("/dev/null".into()),
            "__file__" | "__filename" | "__FILE__" | "import.meta.url" | "import.meta.filename" => {
                Value::Text(self.own_file().unwrap_or_else(value::unknown))
            }
            "__dirname" | "__DIR__" | "import.meta.dirname" | "import.meta.dir" => {
                Value::Text(self.own_directory())
            }
            _ => Value::Object(object),
        }
    }

    pub fn input(&self) -> String {
        if value::is_known(self.call.stdin) { UNKNOWN.into() } else { self.call.stdin.into() }
    }

    /// Returns the file that holds the code that is being evaluated.
    fn own_file(&self) -> Option<String> {
        self.modules.imported_file().map(String::from).or_else(|| self.entry_file())
    }

    pub fn own_directory(&self) -> String {
        self.own_file().map_or(".".into(), |file| path_text::parent(&file))
    }

    /// Returns the file that the interpreter was started on. An interpreter's name has no such ending.
    pub fn entry_file(&self) -> Option<String> {
        let is_file = model::path::extension(self.call.name).starts_with(char::is_alphabetic);
        is_file.then(|| self.analyzer.absolute(self.call.name))
    }

    pub fn library_member(&mut self, object: &Object, key: &str) -> Value {
        let mut name = match key {
            "default" | "promises" | "posix" => object.name.clone(),
            _ if matches!(object.name.as_str(), "builtins" | "globalThis" | "global") => key.into(),
            _ => format!("{}.{}", object.name, key.strip_suffix("Sync").unwrap_or(key)),
        };
        if name.len() > MAX_NAME {
            name.replace_range(
                name.floor_char_boundary(MAX_NAME / 4)..name.floor_char_boundary(name.len() - MAX_NAME / 2),
                "",
            );
        }
        self.resolve(Object { name, origin: object.origin.clone(), database: object.database.clone() })
    }

    /// A name, and perhaps a default.
    pub fn getenv(&mut self, arguments: &Arguments) -> Value {
        if arguments.0.is_empty() {
            return self.resolve(Object::named("os.environ"));
        }
        let values = arguments.at(0).texts().into_iter().map(|name| {
            let name = name.as_str();
            if !value::is_known(name) {
                return self.resolve(Object::named("os.environ")).opaque_tainted();
            }
            let set = self.call.variables.exported(name).or_else(|| self.analyzer.variable(name));
            match (set, arguments.0.get(1)) {
                (Some(text), _) => Value::Text(text),
                // A database in memory is only what an app falls back on, where its settings name no real one.
                (None, Some(default))
                    if self.analyzer.loaded_secrets && self.is_disposable_database(default) =>
                {
                    Value::unknown()
                }
                (None, default) => default.cloned().unwrap_or_else(Value::nothing),
            }
        });
        Value::either(values)
    }
}
