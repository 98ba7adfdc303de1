//! Unpacks the home that an earlier release left, and puts today's binaries in it.

use std::fs::{self, File};
use std::ops::Deref;
use std::path::Path;

use serde_json::json;

use crate::support::{CLI, Sandbox, stdout};

const ARCHIVE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/upgrade/59d5df6.tar.gz");
/// Seals and hashes in the state cover the home's path, so it has to lie where it was made.
const PARENT: &str = "/tmp";
const NAME: &str = "shutgate-upgrade-fixture";

pub struct Upgraded {
    sandbox: Sandbox,
    /// Keeps other tests away from the one path, until the sandbox above has been removed.
    _turn: File,
}

impl Upgraded {
    pub fn new() -> Self {
        let path = Path::new(PARENT).join(NAME);
        let lock = path.with_extension("lock");
        let turn = File::open(&lock).or_else(|_| File::create(&lock)).unwrap();
        turn.lock().unwrap();
        if path.exists() {
            // A test that was killed has left it.
            fs::remove_dir_all(&path).unwrap();
        }
        let root = tempfile::Builder::new().prefix(NAME).rand_bytes(0).tempdir_in(PARENT).unwrap();
        let sandbox = Sandbox { home: path.join("home"), project: path.join("home/project"), root };
        // With `-m` each file's time is now, so nothing that expires by that time is stale.
        let mut tar = sandbox.command("tar");
        assert!(
            tar.args(["-xzpmf", ARCHIVE, "--no-same-owner"]).current_dir(&path).status().unwrap().success()
        );
        sandbox.sh(&format!("cp '{CLI}' '{CLI}-hook' ../.shutgate/bin"));
        Self { sandbox, _turn: turn }
    }

    /// Runs `shutgate` with the words of `line`, and returns what it printed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let output = self.cli(&line.split(' ').collect::<Vec<_>>());
        assert!(output.status.success(), "{line}: {output:?}");
        stdout(&output)
    }

    /// Puts a command to the hook in the session that the old release began. Nothing runs it.
    pub fn propose_in_old_session(&self, command: &str) -> std::process::Output {
        let mut payload = crate::calls::bash(self, command);
        payload["session_id"] = json!("old");
        crate::support::feed(&mut self.hook("claude"), payload.to_string())
    }
}

impl Deref for Upgraded {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}
