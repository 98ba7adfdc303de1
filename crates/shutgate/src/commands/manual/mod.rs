//! Commands that teach the others: a demonstration, shell completions and the man page.

mod demo;

use std::io::Write;
use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show a handful of real verdicts in a throwaway project. Nothing is run or set up
    Demo,
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
}

impl Command {
    /// `interface` describes the whole command line.
    pub fn run(self, mut interface: clap::Command) -> anyhow::Result<ExitCode> {
        let mut text = Vec::new();
        match self {
            Command::Demo => demo::show()?,
            Command::Completions { shell } => {
                clap_complete::generate(shell, &mut interface, "shutgate", &mut text)
            }
            Command::Man => man_page(interface, &mut text)?,
        }
        std::io::stdout().write_all(&text)?;
        Ok(ExitCode::SUCCESS)
    }
}

/// One page, with a section for every subcommand.
fn man_page(interface: clap::Command, page: &mut Vec<u8>) -> std::io::Result<()> {
    let mut interface = interface.disable_help_subcommand(true);
    interface.build();
    let top = clap_mangen::Man::new(interface.clone());
    top.render_title(page)?;
    top.render_name_section(page)?;
    top.render_synopsis_section(page)?;
    let mut pending: Vec<&clap::Command> = interface.get_subcommands().collect();
    pending.reverse();
    while let Some(command) = pending.pop() {
        if command.is_hide_set() {
            continue;
        }
        let help = command.clone().term_width(72).render_long_help().to_string();
        let mut section = clap_mangen::roff::Roff::new();
        section.control("SH", [command.get_bin_name().unwrap_or_default()]).control("nf", []);
        section.text([clap_mangen::roff::roman(help)]).control("fi", []).to_writer(page)?;
        pending.extend(command.get_subcommands().collect::<Vec<_>>().into_iter().rev());
    }
    Ok(())
}
