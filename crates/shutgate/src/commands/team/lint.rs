//! `lint`: the send lint, on a draft.

use std::io::{BufWriter, Read, Write, stdin, stdout};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use judge::Judge;
use keeper::jobs::plan;
use store::Store;
use store::text::visible;

const MAX_TEXT_BYTES: u64 = 16 << 20;
/// As `check` exits for a call that would be stopped until it is released.
const FLAWED: u8 = 3;

#[derive(clap::Args)]
pub struct Lint {
    /// One JSON list, each with its line, kind, what was found and what to do instead
    #[arg(long)]
    json: bool,
}

impl Lint {
    pub fn run(self, store: &Store) -> anyhow::Result<ExitCode> {
        let mut bytes = Vec::new();
        stdin().take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MAX_TEXT_BYTES, "the text is longer than {} MiB", MAX_TEXT_BYTES >> 20);
        let text = String::from_utf8(bytes).context("the text is not UTF-8")?;
        let machine = plan::machine(store)?;
        let judge = Judge::load(store, &machine, machine.seat())?;
        let (flaws, mut out) =
            (policy::lint::lint(&text, &judge.settings().lint), BufWriter::new(stdout().lock()));
        let printed = if self.json {
            writeln!(out, "{}", serde_json::to_string(&flaws)?)
        } else {
            flaws.iter().try_for_each(|flaw| writeln!(out, "{}", visible(&flaw.to_string())))
        };
        let printed = printed.and_then(|()| out.flush());
        crate::terminal::answer_or(FLAWED.into(), flaws.is_empty(), printed)
    }
}
