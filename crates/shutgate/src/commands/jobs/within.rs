//! `within`: a command with a time limit.

use keeper::jobs::group::{self, Termination};
use std::time::Duration;
use store::text::visible;

use super::durations::{Grace, parse_limit};

#[derive(clap::Args)]
pub struct Within {
    /// Seconds, or a time such as 90s, 5m or 2h
    #[arg(value_name = "SECONDS", value_parser = parse_limit)]
    limit: Duration,
    #[command(flatten)]
    grace: Grace,
    /// The program and its arguments
    #[arg(last = true, required = true, value_name = "CMD")]
    words: Vec<String>,
}

impl Within {
    pub fn run(self) -> u8 {
        match group::within(&self.words, self.limit, self.grace.time()) {
            Ok(termination) => {
                if termination == Termination::TimedOut {
                    eprintln!("shutgate: the command was ended after {:?}", self.limit);
                }
                termination.status()
            }
            Err(error) => {
                eprintln!("shutgate: {}", visible(&error.message));
                error.status
            }
        }
    }
}
