//! Runs the programs and shell strings of the keeper, each within a limit.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use anyhow::{Result, bail};
use seats::{INSTANCE_VARIABLE, Instance};
use store::text::shorten;

const MAX_OUTPUT: usize = 1 << 20;
const MAX_QUOTED: usize = 300;

pub struct Completed {
    pub status: ExitStatus,
    pub output: String,
}

impl Completed {
    /// Gives the last line that it printed, redacted and shortened, or else its exit status.
    pub fn last_line(&self) -> String {
        let last = self.output.lines().rev().map(str::trim).find(|line| !line.is_empty());
        // Redacted before it is cut, or half a secret would no longer look like one.
        last.map_or_else(|| self.status.to_string(), |line| shorten(&redact::secrets(line), MAX_QUOTED))
    }

    /// Gives the output if it succeeded, and its last line as the error if not.
    pub fn succeeded(self) -> Result<String> {
        if self.status.success() { Ok(self.output) } else { bail!("{}", self.last_line()) }
    }
}

/// Resolves a path from the config. `~` and relative paths start from the home directory.
pub fn in_home(instance: &Instance, path: &Path) -> PathBuf {
    instance.store().home().join(path.strip_prefix("~").unwrap_or(path))
}

/// Builds the command for one of the owner's `sh -c` strings, to run in the home directory.
pub fn shell(instance: &Instance, script: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.arg("-c").arg(script).current_dir(instance.store().home()).env(INSTANCE_VARIABLE, instance.name());
    shell
}

/// Runs `command` to its end and gives the end of its stdout and stderr. Past `limit` it is ended, with all
/// that it started. Something that it leaves running is not waited for.
pub fn run(command: &mut Command, limit: Duration) -> Result<Completed> {
    let name = command.get_program().to_string_lossy().into_owned();
    match sys::children::output_tail(command, limit, MAX_OUTPUT) {
        Ok(ended) => {
            Ok(Completed { status: ended.status, output: String::from_utf8_lossy(&ended.stdout).into() })
        }
        Err(error) if error.kind() == io::ErrorKind::TimedOut => Err(TimedOut(limit).into()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            bail!("{name} is not installed, or not on the PATH")
        }
        Err(error) => bail!("{name} cannot be run: {error}"),
    }
}

/// A command or a probe did not finish within this limit.
#[derive(Debug, thiserror::Error)]
#[error("no answer within {} s", .0.as_secs())]
pub struct TimedOut(pub Duration);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_that_crosses_the_cut_is_not_half_shown() {
        let output = format!("{} ghp_{}", "x".repeat(MAX_QUOTED - 20), "aB3dE6gH9".repeat(4));
        let words = Completed { status: ExitStatus::default(), output }.last_line();
        assert!(words.starts_with("xxx") && !words.contains("aB3dE6gH9"), "{words}");
    }
}
