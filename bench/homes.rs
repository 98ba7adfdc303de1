//! The throwaway homes that the cases run in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Clone)]
pub struct Home(PathBuf);

impl Home {
    /// A home whose project has `files` committed files.
    pub fn new(path: PathBuf, files: usize) -> Result<Self> {
        let home = Self(path);
        for number in 0..files {
            let directory = home.project().join(format!("src/{}", number / 50));
            fs::create_dir_all(&directory)?;
            fs::write(directory.join(format!("{number}.rs")), format!("const N: u32 = {number};\n"))?;
        }
        // Git reads a file again while it is as new as the index, which no real project's files all are.
        let commit = "find . -type f -exec touch -d yesterday {} + && git init -q && git add -A && \
                      git -c gc.auto=0 -c user.name=b -c user.email=b@example.com commit -qm start";
        home.run(&["/bin/sh", "-c", commit])?;
        Ok(home)
    }

    pub fn set_up(self, binaries: &Path) -> Result<Self> {
        self.run(&[&binaries.join("shutgate").to_string_lossy(), "setup", "--host", "claude"])?;
        Ok(self)
    }

    /// Adds `count` untracked files in `frames/`.
    pub fn with_frames(self, count: usize) -> Result<Self> {
        let directory = self.project().join("frames");
        fs::create_dir(&directory)?;
        (0..count)
            .try_for_each(|number| fs::write(directory.join(format!("{number}.png")), number.to_string()))?;
        Ok(self)
    }

    pub fn with_rules(self) -> Result<Self> {
        self.run(&[
            "/bin/sh",
            "-c",
            "\"$0\" >~/.shutgate/policy.toml",
            concat!(env!("CARGO_MANIFEST_DIR"), "/rules"),
        ])?;
        Ok(self)
    }

    pub fn with_records(self, count: usize) -> Result<Self> {
        let writer = concat!(env!("CARGO_MANIFEST_DIR"), "/../e2e/dash/history.py");
        fs::remove_dir_all(self.0.join(".shutgate/audit"))?;
        self.run(&["/usr/bin/python3", "-B", writer, &self.0.to_string_lossy(), &count.to_string()])?;
        Ok(self)
    }

    /// Has the hook read from the disk again, as after a restart. A copy that has just been written may lie in
    /// larger blocks of memory, and then starts about 0.1 ms sooner.
    pub fn forget_hook(&self) -> Result<()> {
        self.run(&["/bin/dd", &format!("if={}", self.hook()), "iflag=nocache", "count=0", "status=none"])
    }

    pub fn project(&self) -> PathBuf {
        self.0.join("project")
    }

    pub fn hook(&self) -> String {
        self.0.join(".shutgate/bin/shutgate-hook").to_string_lossy().into()
    }

    /// The line that `setup` gave Claude Code to run before each tool call.
    pub fn registered_command(&self) -> Result<String> {
        let print = "import json; print(json.load(open('../.claude/settings.json'))['hooks']['PreToolUse'][0]['hooks'][0]['command'])";
        let output = self.command(&["/usr/bin/python3", "-c", print]).stdout(Stdio::piped()).output()?;
        Ok(String::from_utf8(output.stdout)?.trim().into())
    }

    pub fn command(&self, words: &[impl AsRef<str>]) -> Command {
        let path = format!("/usr/local/bin:/usr/bin:/bin:{}", peers_path());
        let mut command = Command::new(words[0].as_ref());
        command.args(words[1..].iter().map(AsRef::as_ref)).current_dir(self.project());
        command
            .env_clear()
            .env("HOME", &self.0)
            .env("PATH", path)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command
    }

    fn run(&self, words: &[&str]) -> Result<()> {
        let status = self.command(words).stderr(Stdio::inherit()).status()?;
        if status.success() { Ok(()) } else { Err(format!("{}: {status}", words.join(" ")).into()) }
    }
}

fn peers_path() -> String {
    std::env::var("PEERS_PATH").unwrap_or_default()
}

/// A peer's command line with its program's full path, where it is installed.
pub fn peer(line: &str) -> Option<Vec<String>> {
    let mut words: Vec<String> = line.split(' ').map(String::from).collect();
    let path = peers_path();
    let mut programs = path.split(':').map(|directory| format!("{directory}/{}", words[0]));
    words[0] = programs.find(|program| Path::new(program).exists())?;
    Some(words)
}
