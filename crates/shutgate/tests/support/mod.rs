//! A throwaway home with a project in it, in which the real binaries run with an empty environment.
#![allow(dead_code, clippy::unwrap_used)]

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

pub const CLI: &str = env!("CARGO_BIN_EXE_shutgate");

pub struct Sandbox {
    pub home: PathBuf,
    pub project: PathBuf,
    pub root: tempfile::TempDir,
}

impl Sandbox {
    /// The project has one commit (`README.md`, `src/main.rs`); `~/Documents/taxes.pdf` is the owner's.
    pub fn new() -> Self {
        Self::with_home("home")
    }

    pub fn with_home(name: &str) -> Self {
        let root = tempfile::tempdir().unwrap();
        let home = root.path().canonicalize().unwrap().join(name);
        let sandbox = Self { project: home.join("project"), home, root };
        sandbox
            .put(".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n");
        for file in ["Documents/taxes.pdf", "project/README.md", "project/src/main.rs"] {
            sandbox.put(file, "text\n");
        }
        sandbox.sh("git init -q && git add -A && git commit -qm start");
        sandbox
    }

    /// Puts both binaries where `setup` would, without registering them.
    pub fn installed() -> Self {
        let sandbox = Self::new();
        fs::create_dir_all(sandbox.home.join(".shutgate/bin")).unwrap();
        // A child copies, since a file that this process had open for writing could not be run safely.
        let mut copy = sandbox.command("cp");
        copy.arg(CLI)
            .arg(Path::new(CLI).with_file_name("shutgate-hook"))
            .arg(sandbox.home.join(".shutgate/bin"));
        assert!(copy.status().unwrap().success());
        sandbox
    }

    /// Writes a file under the home.
    pub fn put(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.home.join(path)).unwrap()
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", &self.home).env("PATH", "/usr/local/bin:/usr/bin:/bin");
        command.current_dir(&self.project).stdin(Stdio::null());
        command
    }

    /// Runs a harmless script that prepares the sandbox, and returns what it printed.
    pub fn sh(&self, script: &str) -> String {
        let output = self.command("sh").args(["-ec", script]).output().unwrap();
        assert!(output.status.success(), "{script}: {}", stderr(&output));
        stdout(&output)
    }

    pub fn cli(&self, args: &[&str]) -> Output {
        self.command(CLI).args(args).output().unwrap()
    }

    pub fn hook(&self, host: &str) -> Command {
        let mut hook = self.command(self.home.join(".shutgate/bin/shutgate-hook"));
        hook.arg(host);
        hook
    }

    /// What Claude Code sends before a tool call in bypass mode.
    pub fn payload(&self, tool: &str, input: Value) -> Value {
        json!({"session_id": "session-1", "cwd": self.project, "permission_mode": "bypassPermissions",
               "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input})
    }

    /// Puts a shell command to the hook. Nothing runs it.
    pub fn propose(&self, command: &str) -> Output {
        feed(&mut self.hook("claude"), self.payload("Bash", json!({"command": command})).to_string())
    }

    pub fn records(&self) -> Vec<Value> {
        let files = fs::read_dir(self.home.join(".shutgate/audit")).into_iter().flatten();
        let mut files: Vec<_> = files.map(|file| file.unwrap().path()).collect();
        files.retain(|file| file.extension().is_some_and(|extension| extension == "jsonl"));
        files.sort();
        let text: String = files.iter().map(|file| fs::read_to_string(file).unwrap()).collect();
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// Runs `command` with `input` on its stdin.
pub fn feed(command: &mut Command, input: impl AsRef<[u8]>) -> Output {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
    std::thread::scope(|scope| {
        // The program may refuse before it has read everything.
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    })
}

pub fn stdout(output: &Output) -> String {
    String::from_utf8_lossy(&output.stdout).into_owned()
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}
