//! The keeper through the real binaries. Telegram is a server on loopback, and Docker, the service manager and
//! the desktop are scripts first on the `PATH`. Seats need tmux, so they are tested in `e2e/keeper`.
#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "../hook/calls.rs"]
mod calls;
mod crons;
mod life;
mod outbox;
mod owner;
mod server;
#[path = "../support/mod.rs"]
mod support;
mod telegram;
mod watches;

use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Output};

use calls::until;
use support::{CLI, Sandbox};

const CONFIG: &str = ".shutgate/keeper.toml";

struct Home {
    sandbox: Sandbox,
}

impl std::ops::Deref for Home {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Home {
    fn new(config: &str) -> Self {
        Self::within(Sandbox::new(), config)
    }

    /// Each stand-in adds its command line to `~/calls`.
    fn within(sandbox: Sandbox, config: &str) -> Self {
        sandbox.put("stand-in", "#!/bin/sh\necho \"${0##*/} $*\" >> \"$HOME/calls\"\n");
        std::fs::set_permissions(sandbox.home.join("stand-in"), PermissionsExt::from_mode(0o755)).unwrap();
        sandbox.sh("cd; mkdir bin; : > calls; for it in docker systemctl launchctl notify-send osascript; do cp stand-in bin/$it; done");
        let home = Self { sandbox };
        home.configure(config);
        home
    }

    fn configure(&self, config: &str) {
        store::files::replace(&self.home.join(CONFIG), config.as_bytes()).unwrap();
    }

    fn shutgate(&self, args: &[&str]) -> Command {
        let mut command = self.command(CLI);
        command.args(args).env("PATH", format!("{}/bin:/usr/bin:/bin", self.home.display()));
        command
    }

    fn run(&self, args: &[&str]) -> Output {
        self.shutgate(args).output().unwrap()
    }

    fn start(&self) -> Keeper {
        self.start_instance("default")
    }

    fn start_instance(&self, name: &str) -> Keeper {
        let keeper = Keeper(self.shutgate(&["keeper", "run", "--instance", name]).spawn().unwrap());
        until(|| self.run(&["keeper", "status", "--instance", name]).status.success());
        keeper
    }

    fn instance(&self) -> seats::Instance {
        seats::Instance::new(&store::Store::in_home(&self.home), "default").unwrap()
    }
}

/// Dropping it sends SIGKILL.
struct Keeper(Child);

impl Drop for Keeper {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
