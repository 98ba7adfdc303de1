//! Imports of the files that the session has written. Any other module is only a name.

use model::{path, value};

use super::path_text;
use crate::analyzer::Follow;
use crate::code::evaluator::Evaluator;
use crate::code::language::Language;
use crate::code::modules::{JAVASCRIPT_ENDINGS, python_roots};
use crate::code::value::{Arguments, Object, Value};

impl Evaluator<'_, '_> {
    /// Runs what the session has written of `module`. A relative one of Python's has `level` dots before it.
    pub fn load_local(&mut self, module: &str, level: usize) {
        match self.language {
            _ if !value::is_known(module) => {}
            Language::Python => self.load_python(module, level),
            Language::JavaScript if module.starts_with(['.', '/']) => self.load_javascript(module),
            _ => {}
        }
    }

    fn load_python(&mut self, module: &str, level: usize) {
        let roots = if level > 0 {
            vec![self.own_directory() + &"/..".repeat(level - 1)]
        } else {
            let mut roots = python_roots(self.analyzer, self.call);
            let script = self.entry_file().map(|file| path_text::parent(&file));
            roots.extend(script.into_iter().chain(["src".into()]).chain(self.modules.added_roots.clone()));
            roots
        };
        for root in roots {
            let Some(mut stem) = self.analyzer.local(&root, Follow::Link) else { continue };
            let ends = module.match_indices('.').map(|(at, _)| at).chain([module.len()]);
            for (part, end) in module.split('.').zip(ends) {
                if !part.is_empty() {
                    stem = path::join(&stem, part);
                    self.load_file(&format!("{stem}.py"), &module[..end]);
                }
                self.load_file(&path::join(&stem, "__init__.py"), &module[..end]);
            }
        }
    }

    fn load_javascript(&mut self, module: &str) {
        let mut word = self.own_directory();
        path_text::join(&mut word, module);
        let Some(named) = self.analyzer.local(&word, Follow::Link) else { return };
        // TypeScript imports a file by the name that it has once it is compiled.
        for stem in [named.strip_suffix(".js").unwrap_or(&named), &path::join(&named, "index")] {
            JAVASCRIPT_ENDINGS.iter().for_each(|ending| self.load_file(&format!("{stem}{ending}"), module));
        }
    }

    /// Runs the top level of the resolved `file`, once, if the session has written it.
    fn load_file(&mut self, file: &str, name: &str) {
        // Most imports are of installed libraries, and a look at the disk costs less than reading the session.
        if self.analyzer.kind(file).is_none()
            || !self.analyzer.has_written(file)
            || self.analyzer.is_generated(file)
        {
            return;
        }
        let Some(module) = self.modules.add(file, name) else { return };
        let Some(script) = self.analyzer.script(file) else { return };
        // The top level takes no arguments, so nothing about it is a guess.
        let is_guess = std::mem::take(&mut self.branch.is_guess);
        self.in_module(module, |this| this.source(&script.text));
        self.branch.is_guess = is_guess;
    }

    pub fn run_as_main(&mut self, option: &str, code: &Value) -> Value {
        for name in code.texts() {
            let output = self.analyzer.execute(&["python".into(), option.into(), name], self.call);
            self.print(&Arguments(vec![Value::Text(output)]));
        }
        Value::unknown()
    }

    /// Follows a call into the imported modules, and returns what it may yield there.
    pub fn call_imported(&mut self, callee: &Object, arguments: &Arguments) -> Vec<Value> {
        if matches!(callee.name.as_str(), "sys.path.insert" | "sys.path.append") {
            self.modules.added_roots.extend(arguments.0.last().map(Value::texts).unwrap_or_default());
        }
        let callees = self.modules.callees(&callee.name, &self.variables);
        // Modules may hand a name to each other in a circle.
        if callees.is_empty() || !self.budget.descend(self.analyzer) {
            return Vec::new();
        }
        self.budget.spend(self.analyzer, callees.len());
        let results = callees.iter().map(|callee| self.apply(callee, arguments)).collect();
        self.budget.ascend();
        results
    }
}
