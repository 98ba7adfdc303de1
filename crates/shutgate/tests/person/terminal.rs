//! A person's terminal.
#![allow(dead_code)]

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal};
use rustix::pty::{self, OpenptFlags};

use crate::calls::until;
use crate::support::{CLI, Sandbox};

/// The command is orphaned before it starts, so that it has no agent above it even where one runs the
/// tests. The session's first process stays, to keep the terminal.
const SHELL: &str = r#"exec 3<&0
( (trap : INT; read go; sh -c "$0" sh "$@"; echo "[exit $?]") <&3 & ); echo "[ready]"; trap '' INT; exec sleep 600"#;

pub struct Terminal {
    keyboard: File,
    output: Receiver<Vec<u8>>,
    screen: String,
    /// How much of the screen has been waited for.
    read: usize,
    leader: Child,
}

impl Terminal {
    /// Runs `shutgate` with `args`.
    pub fn run(sandbox: &Sandbox, args: &[&str]) -> Self {
        Self::script(sandbox, r#"exec "$@""#, args)
    }

    /// Runs a harmless `script`, in which `"$@"` is `shutgate` with `args`.
    pub fn script(sandbox: &Sandbox, script: &str, args: &[&str]) -> Self {
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        rustix::io::fcntl_setfd(&master, rustix::io::FdFlags::CLOEXEC).unwrap();
        pty::grantpt(&master).and_then(|()| pty::unlockpt(&master)).unwrap();
        let name = pty::ptsname(&master, Vec::new()).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let side = || Stdio::from(rustix::fs::open(name.as_c_str(), flags, Mode::empty()).unwrap());
        let mut shell = sandbox.command("sh");
        shell.args(["-c", SHELL, script, CLI]).args(args).env("NO_COLOR", "1");
        shell.stdin(side()).stdout(side()).stderr(side());
        let leader = sys::children::in_own_session(&mut shell).spawn().unwrap();

        let keyboard = File::from(master);
        let mut screen = keyboard.try_clone().unwrap();
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            let mut chunk = [0; 4096];
            while let Ok(count @ 1..) = screen.read(&mut chunk) {
                let _ = sender.send(chunk[..count].to_vec());
            }
        });
        let mut terminal = Self { keyboard, output, screen: String::new(), read: 0, leader };
        terminal.wait_for("[ready]");
        terminal.enter("");
        terminal
    }

    /// Returns what was shown since the last wait, up to and including `text`.
    pub fn wait_for(&mut self, text: &str) -> String {
        let give_up = Instant::now() + Duration::from_secs(120);
        loop {
            if let Some(at) = self.screen[self.read..].find(text) {
                let from = self.read;
                self.read = from + at + text.len();
                return self.screen[from..self.read].into();
            }
            let ended = self.screen[self.read..].contains("[exit ") && self.screen.ends_with("]\r\n");
            assert!(!ended, "it ended without {text:?}:\n{}", self.screen);
            match self.output.recv_timeout(give_up.saturating_duration_since(Instant::now())) {
                Ok(chunk) => self.screen.push_str(&String::from_utf8_lossy(&chunk)),
                Err(_) => panic!("{text:?} never showed:\n{}", self.screen),
            }
        }
    }

    pub fn enter(&mut self, line: &str) {
        self.keyboard.write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    /// Answers a prompt for a password, once what is typed no longer shows.
    pub fn enter_hidden(&mut self, line: &str) {
        let modes = || rustix::termios::tcgetattr(&self.keyboard).unwrap().local_modes;
        until(|| !modes().contains(rustix::termios::LocalModes::ECHO));
        self.enter(line);
    }

    /// Its exit code, and the rest of what it showed.
    pub fn finish(mut self) -> (i32, String) {
        let shown = self.wait_for("[exit ");
        (self.wait_for("]").trim_end_matches(']').parse().unwrap(), shown)
    }

    pub fn succeeds(self) -> String {
        let (code, shown) = self.finish();
        assert_eq!(code, 0, "{shown}");
        shown
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = rustix::process::kill_process_group(Pid::from_child(&self.leader), Signal::KILL);
        let _ = self.leader.wait();
    }
}
