//! Runs the programs and shell strings of the keeper, each within a limit.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use seats::{INSTANCE_VARIABLE, Instance};
use store::text::shorten;

const OUTPUT_LIMIT: usize = 1 << 20;
const QUOTED: usize = 300;

pub struct Ended {
    pub status: ExitStatus,
    pub output: String,
}

impl Ended {
    /// The last line that it printed, else how it ended.
    pub fn last_words(&self) -> String {
        let last = self.output.lines().rev().map(str::trim).find(|line| !line.is_empty());
        // Redacted before it is cut, or half a secret would no longer look like one.
        last.map_or_else(|| self.status.to_string(), |line| shorten(&redact::secrets(line), QUOTED))
    }

    /// The output of a success.
    pub fn succeeded(self) -> Result<String> {
        if self.status.success() { Ok(self.output) } else { bail!("{}", self.last_words()) }
    }
}

/// A path of the config, in which `~` and anything relative start from the home directory.
pub fn in_home(instance: &Instance, path: &Path) -> PathBuf {
    instance.store().home().join(path.strip_prefix("~").unwrap_or(path))
}

/// One of the owner's `sh -c` strings, in the home directory.
pub fn shell(instance: &Instance, script: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.arg("-c").arg(script).current_dir(instance.store().home()).env(INSTANCE_VARIABLE, instance.name());
    shell
}

/// Runs `command` to its end and gives the end of its stdout and stderr. Past `limit` it is ended, with all
/// that it started. Something that it leaves running is not waited for.
pub fn run(command: &mut Command, limit: Duration) -> Result<Ended> {
    let name = command.get_program().to_string_lossy().into_owned();
    match collect(command, limit) {
        Err(error) if error.kind() == io::ErrorKind::TimedOut => Err(Hung(limit).into()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            bail!("{name} is not installed, or not on the PATH")
        }
        ended => ended.map_err(|error| anyhow!("{name} cannot be run: {error}")),
    }
}

/// It passed this limit.
#[derive(Debug, thiserror::Error)]
#[error("no answer within {} s", .0.as_secs())]
pub struct Hung(pub Duration);

fn collect(command: &mut Command, limit: Duration) -> io::Result<Ended> {
    let (mut pipe, writer) = io::pipe()?;
    command.stdin(std::process::Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let mut child = sys::children::Watched::spawn(command)?;
    let (give_up, mut output, mut pause) =
        (std::time::Instant::now() + limit, Vec::new(), Duration::from_millis(1));
    loop {
        let status = child.status()?;
        let wait = if status.is_some() { Duration::ZERO } else { pause };
        let got = read_ready(&mut pipe, wait, &mut output)?;
        if output.len() > 2 * OUTPUT_LIMIT {
            output.drain(..output.len() - OUTPUT_LIMIT);
        }
        let is_late = std::time::Instant::now() > give_up;
        match status {
            Some(status) if got == 0 || is_late => {
                return Ok(Ended { status, output: String::from_utf8_lossy(&output).into_owned() });
            }
            None if is_late => return Err(io::ErrorKind::TimedOut.into()),
            _ => {
                pause =
                    if got > 0 { Duration::from_millis(1) } else { Duration::from_millis(100).min(pause * 2) }
            }
        }
    }
}

/// Adds to `bytes` what arrives within `wait`, and says how much that was. `command` keeps the pipe's other
/// end open, so there is no end of file to tell from silence.
pub fn read_ready(pipe: &mut io::PipeReader, wait: Duration, bytes: &mut Vec<u8>) -> io::Result<usize> {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    let wait = Timespec::try_from(wait).map_err(io::Error::other)?;
    if matches!(
        poll(&mut [PollFd::new(pipe, PollFlags::IN)], Some(&wait)),
        Ok(0) | Err(rustix::io::Errno::INTR)
    ) {
        return Ok(0);
    }
    let mut chunk = [0; 16 << 10];
    let count = io::Read::read(pipe, &mut chunk)?;
    bytes.extend_from_slice(&chunk[..count]);
    Ok(count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_that_crosses_the_cut_is_not_half_shown() {
        let output = format!("{} ghp_{}", "x".repeat(QUOTED - 20), "aB3dE6gH9".repeat(4));
        let words = Ended { status: ExitStatus::default(), output }.last_words();
        assert!(words.starts_with("xxx") && !words.contains("aB3dE6gH9"), "{words}");
    }
}
