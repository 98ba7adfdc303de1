//! Commands that put the gate in a host's way, and show that it is there.

mod doctor;
mod install;
mod mcp;
mod status;

use std::process::ExitCode;

use store::Store;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Install or upgrade the hook, and register it with each agent host on this machine
    Setup {
        #[command(flatten)]
        options: install::Options,
        /// Also give Claude Code a read-only subagent that tries to refute a claim of "done"
        #[arg(long)]
        auditor: bool,
    },
    /// Prove that the gate is live, and say how to fix what is not; exit 1 on a failure
    Doctor {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Show the mode, the hosts, any panic window, waiting requests and today's counts
    Status,
    /// Stand between an MCP client and a stdio server, and judge each tool call
    Mcp(mcp::Options),
    /// Remove the hook's entries from the hosts' settings, and nothing else (for a person)
    Uninstall(install::Options),
    /// For the start hook: one line for each MCP server that cannot start
    #[command(name = gate::context::SERVERS_COMMAND, hide = true)]
    BrokenServers,
}

impl Command {
    pub fn run(self, store: &Store) -> anyhow::Result<ExitCode> {
        match self {
            Command::Setup { options, auditor } => install::setup(store, &options, auditor),
            Command::Doctor { json } => doctor::run(store, json),
            Command::Status => status::run(store),
            Command::Mcp(options) => mcp::run(store, &options),
            Command::Uninstall(options) => install::uninstall(store, &options),
            Command::BrokenServers => doctor::broken_servers(store),
        }
    }
}
