//! Starts `git` so that it runs nothing else.
//!
//! An agent may have written the repository's configuration, and a project can set the hook's
//! environment. So git inherits nothing, and has every setting that names a program overridden.

use std::fmt::Display;
use std::io::{self, PipeReader, Read, Write};
use std::process::{Command, Stdio};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use model::Unknown;
use model::bytes::{self, to_os};
use sys::children::Watched;

use crate::installation::{ConfigPaths, Installation};

const MAX_OUTPUT: usize = 256 << 20;
const MAX_WARNINGS: u64 = 16 << 20;
const MAX_REASON_CHARS: usize = 200;
const ENVIRONMENT: [(&str, &str); 5] = [
    ("GIT_LITERAL_PATHSPECS", "1"),
    ("GIT_NO_REPLACE_OBJECTS", "1"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    // A partial clone would fetch what it lacks, through a program of its choice.
    ("GIT_ALLOW_PROTOCOL", ""),
    ("GIT_NO_LAZY_FETCH", "1"),
];
const OVERRIDES: [&str; 3] = ["core.fsmonitor=", "core.hooksPath=/dev/null", "core.untrackedCache=false"];

/// A `git` that has yet to run.
pub struct Query {
    pub git: Command,
    root: String,
}

/// A `git` that has started. Dropping it ends the process.
pub struct Running {
    child: Watched,
    warnings: JoinHandle<io::Result<Vec<u8>>>,
    root: String,
}

/// What a `git` that succeeded has printed.
pub struct Printed {
    pub output: String,
    pub warnings: String,
}

impl Query {
    pub fn new(installation: &Installation, config: &ConfigPaths, root: &str) -> Result<Self, Unknown> {
        let mut git = installation.command(installation.program(root)?);
        git.envs(ENVIRONMENT).stdin(Stdio::null());
        match &config.system {
            Some(file) => git.env("GIT_CONFIG_SYSTEM", to_os(file)),
            None => git.env("GIT_CONFIG_NOSYSTEM", "1"),
        };
        git.envs(config.global.iter().map(|file| ("GIT_CONFIG_GLOBAL", to_os(file))));
        git.envs(config.xdg_home.iter().map(|directory| ("XDG_CONFIG_HOME", to_os(directory))));
        // Naming both keeps git from looking further up, and from following `core.worktree`.
        git.args(["--no-pager", "-C"]).arg(to_os(root)).args(["--git-dir=.git", "--work-tree=."]);
        git.args(OVERRIDES.iter().flat_map(|setting| ["-c", setting]));
        Ok(Self { git, root: root.into() })
    }

    pub fn with(mut self, arguments: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        for argument in arguments {
            self.git.arg(to_os(argument.as_ref()));
        }
        self
    }

    pub fn with_input(mut self, input: String) -> Result<Self, Unknown> {
        let (reader, mut writer) = io::pipe().map_err(|error| failed(&self.root, error))?;
        // The write ends at the latest when git does.
        thread::Builder::new()
            .spawn(move || writer.write_all(input.as_bytes()))
            .map_err(|error| failed(&self.root, error))?;
        self.git.stdin(reader);
        Ok(self)
    }

    pub fn start(self) -> Result<Running, Unknown> {
        let Self { mut git, root } = self;
        let mut start = || {
            let (reader, writer) = io::pipe()?;
            let child = Watched::spawn(git.stdout(Stdio::piped()).stderr(writer))?;
            io::Result::Ok((child, thread::Builder::new().spawn(|| read_warnings(reader))?))
        };
        let (child, warnings) = start().map_err(|error| failed(&root, error))?;
        Ok(Running { child, warnings, root })
    }

    pub fn output(self, deadline: Instant) -> Result<String, Unknown> {
        Ok(self.start()?.finish(deadline)?.output)
    }
}

impl Running {
    pub fn finish(mut self, deadline: Instant) -> Result<Printed, Unknown> {
        let root = self.root;
        let output = self.child.stdout(deadline, MAX_OUTPUT).map_err(|error| failed(&root, error))?;
        // A git that has closed its output is a moment from its exit.
        let mut pause = Duration::from_micros(20);
        let status = loop {
            match self.child.status().map_err(|error| failed(&root, error))? {
                Some(status) if self.warnings.is_finished() => break status,
                _ if Instant::now() >= deadline => return Err(failed(&root, io::ErrorKind::TimedOut)),
                _ => thread::sleep(pause),
            }
            pause = (pause * 2).min(Duration::from_millis(5));
        };
        let warnings = self.warnings.join().unwrap_or_else(|_| Err(io::ErrorKind::Other.into()));
        let warnings = bytes::encode(&warnings.map_err(|error| failed(&root, error))?).into_owned();
        if !status.success() {
            return Err(failed(&root, reason(&warnings).unwrap_or_else(|| status.to_string())));
        }
        Ok(Printed { output: bytes::encode(&output).into_owned(), warnings })
    }
}

fn read_warnings(pipe: PipeReader) -> io::Result<Vec<u8>> {
    let mut warnings = Vec::new();
    match pipe.take(MAX_WARNINGS).read_to_end(&mut warnings)? as u64 {
        MAX_WARNINGS => Err(io::Error::other("it printed too many warnings")),
        _ => Ok(warnings),
    }
}

/// Returns git's own reason for failing, on one short line.
fn reason(warnings: &str) -> Option<String> {
    let start =
        ["fatal: ", "error: "].iter().filter_map(|label| Some(warnings.find(label)? + label.len())).min();
    let words: Vec<&str> = warnings[start.unwrap_or(0)..].split_whitespace().collect();
    let line =
        bytes::lossy(&words.join(" ")).chars().filter(|c| !c.is_control()).take(MAX_REASON_CHARS).collect();
    (!words.is_empty()).then_some(line)
}

fn failed(root: &str, cause: impl Display) -> Unknown {
    Unknown::new(format!("git failed in {root}: {cause}"))
}
