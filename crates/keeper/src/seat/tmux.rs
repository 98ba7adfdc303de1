//! The instance's own tmux server. It never reads the owner's tmux config, and no pane of it holds a shell.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use seats::Instance;

use crate::command;

const TIMEOUT: Duration = Duration::from_secs(10);
const TYPING: &str = "typing";
const SOCKET: &str = "tmux";

/// One seat's session, which may not exist.
pub struct Session<'a> {
    pub instance: &'a Instance,
    pub seat: &'a str,
}

pub struct Pane {
    pub process: u32,
    pub is_dead: bool,
    /// When someone who is attached last pressed a key.
    pub last_key: Option<Timestamp>,
}

impl Session<'_> {
    fn tmux(&self) -> Command {
        let mut tmux = Command::new("tmux");
        tmux.args(["-u", "-f", "/dev/null", "-S"]).arg(self.instance.path(SOCKET)).env_remove("TMUX");
        tmux.current_dir(self.instance.path(""));
        tmux
    }

    fn run(&self, words: &[&str]) -> Result<String> {
        command::run(self.tmux().args(words), TIMEOUT)?.succeeded().context("tmux failed")
    }

    /// Its first pane, whatever someone who is attached has opened since.
    fn target(&self) -> String {
        format!("={}:0.0", self.seat)
    }

    pub fn pane(&self) -> Option<Pane> {
        let format = "#{pane_pid} #{pane_dead} #{session_attached} #{session_activity}";
        let panes = self.run(&["list-panes", "-t", &self.target(), "-F", format]).ok()?;
        let numbers: Vec<i64> = panes.lines().next()?.split(' ').filter_map(|it| it.parse().ok()).collect();
        let [process, dead, attached, activity] = numbers[..] else { return None };
        let last_key = Timestamp::from_second(activity).ok().filter(|_| attached > 0);
        Some(Pane { process: process.try_into().ok()?, is_dead: dead != 0, last_key })
    }

    /// Starts `words` in `directory` with no shell between, and gives its process.
    pub fn start(&self, directory: &Path, words: Vec<OsString>) -> Result<u32> {
        // The server is started on its own, since its command line stays visible to all. A dead pane stays,
        // so that its last output can be read.
        self.run(&[
            "start-server",
            ";",
            "set",
            "-g",
            "exit-empty",
            "off",
            ";",
            "set",
            "-g",
            "remain-on-exit",
            "on",
        ])?;
        let mut tmux = self.tmux();
        tmux.args([
            "new-session",
            "-d",
            "-P",
            "-F",
            "#{pane_pid}",
            "-x",
            "200",
            "-y",
            "50",
            "-s",
            self.seat,
            "--",
        ]);
        // The directory is the client's own, since tmux would run a `#(command)` in one given with `-c`.
        tmux.current_dir(directory).env("PWD", directory).args(words.into_iter().map(literal));
        let started = command::run(&mut tmux, TIMEOUT);
        self.run(&["set", "-g", "exit-empty", "on"])?;
        started?.succeeded().context("tmux failed")?.trim().parse().context("tmux did not name the process")
    }

    /// Returns the last few lines on its screen.
    pub fn last_lines(&self) -> Option<String> {
        let screen = self.run(&["capture-pane", "-p", "-J", "-S", "-50", "-t", &self.target()]).ok()?;
        let lines: Vec<_> = screen.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        Some(lines[lines.len().saturating_sub(6)..].join("\n"))
    }

    /// `text` must hold no control character but line breaks and tabs.
    pub fn paste(&self, text: &str) -> Result<()> {
        store::files::replace(&self.instance.path(TYPING), text.as_bytes())?;
        self.run(&["load-buffer", "-b", TYPING, TYPING])?;
        std::fs::remove_file(self.instance.path(TYPING))?;
        self.put(&["paste-buffer", "-p", "-r", "-d", "-b", TYPING, "-t", &self.target()])
    }

    pub fn press_enter(&self) -> Result<()> {
        self.put(&["send-keys", "-t", &self.target(), "Enter"])
    }

    /// Sends input to the pane, after leaving copy mode, in which a paste is not bracketed and no key
    /// arrives.
    fn put(&self, input: &[&str]) -> Result<()> {
        self.run(&[&["copy-mode", "-q", "-t", &self.target(), ";"], input].concat()).map(drop)
    }

    /// Hangs up on whatever runs in it. One that is gone already is no error.
    pub fn close(&self) {
        let _ = self.run(&["kill-session", "-t", &format!("={}", self.seat)]);
    }

    pub fn attach(&self) -> Command {
        let mut tmux = self.tmux();
        tmux.args(["attach-session", "-t", &format!("={}", self.seat)]);
        tmux
    }
}

/// Escapes a trailing `;`, at which tmux would end the command.
fn literal(word: OsString) -> OsString {
    let mut bytes = word.into_vec();
    if bytes.ends_with(b";") {
        bytes.insert(bytes.len() - 1, b'\\');
    }
    OsString::from_vec(bytes)
}
