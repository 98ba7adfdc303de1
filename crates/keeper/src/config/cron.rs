//! `[cron.NAME]`

use jiff::tz::TimeZone;
use serde::Deserialize;

use super::schedule::Schedule;
use super::values::{Name, TimeSpan};

#[derive(Clone, Deserialize)]
#[serde(try_from = "Written")]
pub struct Cron {
    pub schedule: Schedule,
    pub task: Task,
    /// The seat that added it, where no person did.
    pub by: Option<String>,
}

#[derive(Clone)]
pub enum Task {
    Prompt { seat: Name, text: String },
    Run { command: String, timeout: TimeSpan },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    schedule: Option<String>,
    every: Option<TimeSpan>,
    /// A string, or one of TOML's own times.
    at: Option<toml::Value>,
    zone: Option<String>,
    seat: Option<Name>,
    prompt: Option<String>,
    run: Option<String>,
    #[serde(default = "TimeSpan::minutes::<10>")]
    timeout: TimeSpan,
    by: Option<String>,
}

impl TryFrom<Written> for Cron {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let zone = match &written.zone {
            None => TimeZone::system(),
            Some(name) => TimeZone::get(name)
                .map_err(|_| format!("`{name}` is no time zone. Write it like Europe/Berlin or UTC"))?,
        };
        let schedule = match (written.schedule, written.every, written.at) {
            (Some(fields), None, None) => Schedule::wall_clock(&fields, zone)?,
            (None, Some(every), None) => Schedule::Every(every),
            (None, None, Some(at)) => {
                Schedule::once(&at.as_str().map_or(at.to_string(), String::from), zone)?
            }
            _ => return Err("a cron needs exactly one of `schedule`, `every` and `at`".into()),
        };
        let filled = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        let task = match (written.seat, filled(written.prompt), filled(written.run)) {
            (Some(seat), Some(text), None) => Task::Prompt { seat, text },
            (None, None, Some(command)) => Task::Run { command, timeout: written.timeout },
            _ => return Err("a cron needs either `seat` with `prompt`, or `run`".into()),
        };
        Ok(Self { schedule, task, by: written.by })
    }
}
