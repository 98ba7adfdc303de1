//! Calls that make paths.

use model::value::{self, NAME};

use super::path_text::{concatenate, join, name, parent};
use super::table::Path;
use crate::analyzer::Follow;
use crate::code::evaluator::Evaluator;
use crate::code::filter::from_glob;
use crate::code::language::Language;
use crate::code::value::{ANY_DIRECTORIES, Arguments, Value, combine};

/// Whatever below `directory` matches `glob`.
pub fn listing(directory: &Value, glob: &Value) -> Value {
    Value::List(vec![combine(&[directory.clone(), glob.map(from_glob)], join)])
}

impl Evaluator<'_, '_> {
    pub fn path(&mut self, call: Path, arguments: &Arguments) -> Value {
        let first =
            arguments.get(0, &["path", "top", "pathname"]).cloned().unwrap_or(Value::Text(".".into()));
        let any_name = || Value::List(vec![Value::Text(NAME.into())]);
        match call {
            Path::Join if arguments.0.is_empty() => first,
            Path::Join => combine(&arguments.0, join),
            Path::Concatenate => combine(&arguments.0, concatenate),
            Path::Absolute => first.map(|path| self.analyzer.absolute(path)),
            Path::Real => first.map(|path| {
                self.analyzer.local(path, Follow::Link).unwrap_or_else(|| self.analyzer.absolute(path))
            }),
            Path::Expand => first.map(|path| self.analyzer.absolute(&self.expand_home(path))),
            Path::ExpandHome => first.map(|path| self.expand_home(path)),
            Path::ExpandVariables => {
                Value::any_of(first.texts().iter().map(|path| self.expand_variables(path)))
            }
            Path::Parent => first.map(parent),
            Path::Name => first.map(name),
            Path::Home => Value::Text(self.expand_home("~")),
            Path::Current => Value::Text(self.analyzer.site.cwd.to_string()),
            Path::TempDirectory => Value::Text(self.analyzer.temp_directory()),
            Path::TempName => self.temporary(arguments),
            Path::TempPair => Value::List(vec![self.temporary(arguments); 2]),
            Path::FreshAfter => {
                let fresh = self.analyzer.fresh_name();
                first.map(|prefix| [prefix, &fresh].concat())
            }
            Path::Glob => {
                let expands_home = self.language == Language::Perl;
                let glob = first.map(|glob| if expands_home { self.expand_home(glob) } else { glob.into() });
                let directory = arguments.option("root_dir").or(arguments.option("cwd"));
                listing(directory.unwrap_or(&Value::Text(String::new())), &glob)
            }
            Path::List => any_name(),
            Path::Scan => listing(&first, &Value::Text("*".into())),
            Path::Walk => {
                let directory = first.map(|top| format!("{top}/{ANY_DIRECTORIES}"));
                Value::List(vec![Value::List(vec![directory, any_name(), any_name()])])
            }
        }
    }

    fn expand_home(&self, path: &str) -> String {
        match (self.call.variables.exported("HOME"), model::path::relative(path, "~")) {
            (Some(home), Some(_)) => home + &path[1..],
            _ => self.analyzer.expand_home(path),
        }
    }

    fn temporary(&mut self, arguments: &Arguments) -> Value {
        let given = arguments
            .option("dir")
            .map(Value::text)
            .filter(|directory| !directory.is_empty() && value::is_known(directory));
        let directory = given.unwrap_or_else(|| self.analyzer.temp_directory());
        Value::File { path: model::path::join(&directory, &self.analyzer.fresh_name()), contents: None }
    }

    fn expand_variables(&mut self, path: &str) -> String {
        let mut pieces = path.split('$');
        let mut expanded = String::from(pieces.next().unwrap_or_default());
        for piece in pieces.map(|piece| piece.trim_start_matches('{')) {
            let (name, rest) =
                piece.split_at(piece.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(piece.len()));
            expanded += &self.getenv(&Arguments(vec![Value::Text(name.into())])).text();
            expanded += rest.trim_start_matches('}');
        }
        expanded
    }
}
