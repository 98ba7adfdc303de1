//! The options that pick records.

use audit::Outcome;
use audit::period::{Period, parse_end, parse_time};
use audit::search::Filter;
use jiff::Timestamp;
use model::Verdict;
use store::text::parse_name;

#[derive(clap::Args)]
pub struct When {
    /// From this time on: 90m, 3d, today, 2026-05-01 or 2026-05-01T14:30
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    since: Option<Timestamp>,
    /// Up to this time; a day counts to its end
    #[arg(long, value_name = "TIME", value_parser = parse_end)]
    until: Option<Timestamp>,
}

impl When {
    pub fn period(&self) -> anyhow::Result<Period> {
        Period::new(self.since, self.until)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Filters (a list is separated by commas)")]
pub struct Filters {
    /// pass, auth or block
    #[arg(long, value_delimiter = ',', value_parser = parse_name::<Verdict>)]
    verdict: Vec<Verdict>,
    /// Such as passed, blocked, approved, denied, timeout, fail_closed or panic_bypass
    #[arg(long, value_delimiter = ',', value_parser = parse_name::<Outcome>)]
    outcome: Vec<Outcome>,
    /// A rule, such as work.discard, or a family, such as work
    #[arg(long, value_delimiter = ',')]
    rule: Vec<String>,
    /// An agent's name
    #[arg(long, value_delimiter = ',')]
    seat: Vec<String>,
    /// A session's id, or its start
    #[arg(long, value_delimiter = ',')]
    session: Vec<String>,
    /// Such as claude or codex
    #[arg(long, value_delimiter = ',')]
    host: Vec<String>,
    /// Text in the call, the seat or the reasons
    #[arg(long, value_name = "TEXT")]
    grep: Option<String>,
    #[command(flatten)]
    when: When,
}

impl Filters {
    pub fn into_filter(self) -> anyhow::Result<Filter> {
        Ok(Filter {
            verdicts: self.verdict,
            outcomes: self.outcome,
            rules: self.rule,
            seats: self.seat,
            sessions: self.session,
            hosts: self.host,
            text: self.grep,
            ..Filter::within(self.when.period()?)
        })
    }
}
