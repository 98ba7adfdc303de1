//! Lengths of time on the command line.

use std::time::Duration;

#[derive(clap::Args)]
pub struct Grace {
    /// The time between SIGTERM and SIGKILL [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = parse_duration)]
    grace: Option<Duration>,
}

impl Grace {
    pub fn time(&self) -> Duration {
        self.grace.unwrap_or(keeper::jobs::GRACE)
    }
}

pub fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    let duration = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => text.parse::<jiff::SignedDuration>().ok().and_then(|time| time.try_into().ok()),
    };
    duration.ok_or("it must be a number of seconds, or a time such as 90s, 5m or 2h")
}

/// To GNU `timeout` zero means no limit, so it is refused rather than taken either way.
pub fn parse_limit(text: &str) -> Result<Duration, &'static str> {
    Some(parse_duration(text)?).filter(|limit| !limit.is_zero()).ok_or("it must be more than 0")
}
