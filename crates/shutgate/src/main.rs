//! The `shutgate` command. It only parses and dispatches.

mod commands;
mod directory;
mod presence;
pub mod terminal;

use std::io::ErrorKind;
use std::process::ExitCode;

use anyhow::Context;
use clap::{CommandFactory, Parser, Subcommand};
use store::Store;

/// A fail-closed execution gate for coding agents.
#[derive(Parser)]
#[command(name = "shutgate", version, after_help = "New here? Try `shutgate demo`, then `shutgate setup`.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Hosts(commands::hosts::Command),
    #[command(flatten)]
    Judging(commands::judging::Command),
    #[command(flatten)]
    Person(commands::person::Command),
    #[command(flatten)]
    Record(commands::record::Command),
    #[command(flatten)]
    Undo(commands::undo::Command),
    #[command(flatten)]
    Jobs(commands::jobs::Command),
    #[command(flatten)]
    Team(commands::team::Command),
    #[command(flatten)]
    Keeper(commands::keeper::Command),
    #[command(flatten)]
    Manual(commands::manual::Command),
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    let home = std::env::home_dir().context("HOME is not set, so ~/.shutgate cannot be found")?;
    let store = Store::in_home(home);
    match command {
        Command::Hosts(command) => command.run(&store),
        Command::Judging(command) => command.run(&store),
        Command::Person(command) => command.run(&store),
        Command::Record(command) => command.run(&store),
        Command::Undo(command) => command.run(&store),
        Command::Jobs(command) => command.run(&store),
        Command::Team(command) => command.run(&store),
        Command::Keeper(command) => command.run(&store),
        Command::Manual(command) => command.run(Cli::command()),
    }
}

fn main() -> ExitCode {
    run(Cli::parse().command).unwrap_or_else(|error| {
        // A reader such as `head` that has seen enough is no failure. Only printing fails without a context:
        // a broken pipe below one is that of a server or a child.
        let outermost = (*error).downcast_ref::<std::io::Error>();
        if outermost.is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        terminal::complain(&store::text::visible_lines(&format!("{error:#}")));
        ExitCode::FAILURE
    })
}
