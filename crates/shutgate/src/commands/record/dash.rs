//! `shutgate dash`

use std::io::{self, ErrorKind, IsTerminal};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use dashboard::Dashboard;
use store::Store;

use crate::presence;
use crate::terminal::{FAINT, STRONG};

const PORT: u16 = 7411;

#[derive(clap::Args)]
pub struct Args {
    /// The port on 127.0.0.1 [default: 7411, or any free one if that is taken]
    #[arg(long)]
    port: Option<u16>,
}

pub fn run(store: &Store, args: &Args) -> anyhow::Result<ExitCode> {
    presence::require("open the dashboard")?;
    ensure!(io::stdout().is_terminal(), "the link is printed only to a terminal, where no agent can read it");
    let dashboard = match Dashboard::bind(store, args.port.unwrap_or(PORT)) {
        Err(error) if error.kind() == ErrorKind::AddrInUse && args.port.is_none() => {
            Dashboard::bind(store, 0)
        }
        bound => bound,
    };
    let dashboard = dashboard.context("the dashboard cannot listen on that port")?;
    anstream::println!("{FAINT}Read-only API token: {}{FAINT:#}", dashboard.reader_token());
    anstream::println!("A link works once. Enter prints another, and Ctrl-C stops the dashboard.\n");
    print_link(&dashboard)?;
    let linker = dashboard.clone();
    std::thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).try_for_each(|_| print_link(&linker))
    });
    dashboard.serve()?;
    Ok(ExitCode::SUCCESS)
}

fn print_link(dashboard: &Dashboard) -> io::Result<()> {
    anstream::println!("  {STRONG}{}{STRONG:#}", dashboard.new_link()?);
    Ok(())
}
