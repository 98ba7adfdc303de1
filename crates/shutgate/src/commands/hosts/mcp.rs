//! `shutgate mcp`.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::Context;
use store::Store;

/// Programs that only start the server which their first plain argument names.
const LAUNCHERS: [&str; 9] = ["npx", "bunx", "uvx", "pnpx", "node", "bun", "deno", "python", "python3"];

#[derive(clap::Args)]
pub struct Options {
    /// The server's name in rules and in the record; by default, that of its program or package
    #[arg(long)]
    name: Option<String>,
    /// The command that starts the server
    #[arg(last = true, required = true, value_name = "SERVER")]
    server: Vec<OsString>,
}

pub fn run(store: &Store, options: &Options) -> anyhow::Result<ExitCode> {
    let (program, arguments) = options.server.split_first().context("no server was given")?;
    let name = options.name.clone().unwrap_or_else(|| default_name(&options.server));
    let cwd = std::env::current_dir().context("the current folder cannot be found")?;
    let mut server = Command::new(program);
    let status = gate::mcp::serve(store, &name, &cwd.to_string_lossy(), server.args(arguments))
        .with_context(|| format!("{} cannot be run", program.display()))?;
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    Ok(code.and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}

fn default_name(server: &[OsString]) -> String {
    let plain = server.iter().filter(|word| !word.as_encoded_bytes().starts_with(b"-"));
    let mut names = plain.filter_map(|word| Path::new(word).file_name()?.to_str()?.split(['@', '.']).next());
    names.find(|name| !name.is_empty() && !LAUNCHERS.contains(name)).unwrap_or("server").into()
}
