//! A steps file: a bash script in which each step begins with a `# step: NAME` line.

use std::collections::HashSet;

use anyhow::{Context, ensure};
use store::hash::sha256;

/// A step is one argument to bash, and Linux takes 128 KiB in one.
const MAX_FILE_SIZE: u64 = 120 << 10;

pub struct Steps {
    /// Of the file's bytes.
    pub digest: String,
    preamble: String,
    steps: Vec<analysis::steps::Step>,
}

pub struct Step<'a> {
    pub name: &'a str,
    /// The command that runs it.
    pub words: Vec<String>,
    /// Changes with its text, the text above the first step, and the arguments.
    pub digest: String,
}

impl Steps {
    pub fn read(file: &str) -> anyhow::Result<Self> {
        let read = || {
            Self::parse(&store::files::read(file.as_ref(), MAX_FILE_SIZE)?.context("there is no such file")?)
        };
        read().with_context(|| file.to_owned())
    }

    fn parse(bytes: &[u8]) -> anyhow::Result<Self> {
        let text =
            str::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).context("it is not UTF-8 text")?;
        // The gate reads it as the file's path, but bash leaves it empty for text that is handed to it.
        ensure!(!text.contains("BASH_SOURCE"), "BASH_SOURCE is empty in a step: use $0 for the file's path");
        let (preamble, steps) = analysis::steps::split(text);
        ensure!(!steps.is_empty(), "it has no steps: begin each with a line such as `# step: build`");
        let mut names = HashSet::new();
        for analysis::steps::Step { name, line, .. } in &steps {
            ensure!(!name.is_empty(), "line {line}: the step has no name");
            ensure!(names.insert(name), "line {line}: there is already a step named {name}");
        }
        Ok(Self { digest: sha256(bytes), preamble, steps })
    }

    pub fn each<'a>(&'a self, file: &'a str, arguments: &'a [String]) -> impl Iterator<Item = Step<'a>> {
        let (preamble, lines_above) = (&self.preamble, self.preamble.lines().count());
        self.steps.iter().map(move |step| {
            // Blank lines stand for the steps between, so that bash's errors give the file's line numbers.
            let text = format!("{preamble}{}{}", "\n".repeat(step.line - lines_above), step.text);
            let words = ["bash", "-e", "-o", "pipefail", "-c", &text, file].map(String::from);
            let parts = [&[preamble.trim_end().into(), step.text.trim_end().into()], arguments].concat();
            Step { name: &step.name, words: [&words, arguments].concat(), digest: sha256(parts.join("\0")) }
        })
    }
}
