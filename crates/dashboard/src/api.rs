//! What the API answers.

use std::time::{Duration, Instant};

use approval::requests::{self, AnswerError, Choice, Request};
use audit::period::{Period, parse_end, parse_time};
use audit::search::{self, Filter};
use audit::{self, Outcome, Record, Snapshot, describe};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use store::Store;
use store::hash::sha256;
use store::text::parse_name;

use crate::refusal::Refusal;

pub const CHANNEL: &str = "dashboard";
pub const MAX_WAIT: Duration = Duration::from_secs(4);
const PAUSE: Duration = Duration::from_millis(200);
const PAGE: usize = 100;
const MAX_PAGE: usize = 1000;
const MAX_LOSSES_SHOWN: usize = 200;
/// A window that a host's variables opened shows only in its records, and for this long.
const BYPASS_SHOWS: SignedDuration = SignedDuration::from_mins(5);

pub struct Query(Vec<(String, String)>);

impl Query {
    pub fn parse(query: &str) -> Self {
        Self(
            form_urlencoded::parse(query.as_bytes())
                .into_owned()
                .filter(|(_, value)| !value.is_empty())
                .collect(),
        )
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}

/// Returns the panic window, the open requests and the newest record's number. Given the `version` of an earlier
/// answer it waits for a change, which keeps a page live in a background tab, where timers are slowed.
pub fn state(store: &Store, query: &Query) -> Result<Value, Refusal> {
    let started = Instant::now();
    loop {
        let mut state = current_state(store)?;
        let version = sha256(state.to_string());
        if query.get("version") != Some(&version) || started.elapsed() >= MAX_WAIT {
            state["version"] = version.into();
            return Ok(state);
        }
        std::thread::sleep(PAUSE);
    }
}

fn current_state(store: &Store) -> std::io::Result<Value> {
    let window =
        approval::panic::window(store).map(|window| json!({"until": window.until, "reason": window.reason}));
    let newest = audit::backwards(store)?.next().transpose()?;
    let is_bypass = |record: &&Record| {
        record.outcome == Some(Outcome::PanicBypass)
            && Timestamp::now().duration_since(record.time) < BYPASS_SHOWS
    };
    let by_variables = newest.as_ref().filter(is_bypass).map(|record| {
        json!({"until": null, "reason": format!("set in the environment of {} ({})", record.seat, record.host)})
    });
    let requests: Vec<_> = requests::pending(store)?.iter().map(request).collect();
    let newest = newest.map_or(0, |record| record.seq);
    Ok(
        json!({"machine": describe::machine(), "newest": newest, "panic": window.or(by_variables), "requests": requests}),
    )
}

fn request(request: &Request) -> Value {
    let concerns = request.concerns.iter().map(|concern| {
        let losses: Vec<_> = concern.losses.iter().take(MAX_LOSSES_SHOWN).collect();
        json!({"code": concern.code, "message": concern.message, "losses": losses, "loss_count": concern.losses.len()})
    });
    json!({
        "id": request.id, "time": request.time, "held": request.is_held(), "host": request.host,
        "seat": request.seat, "session": request.session, "cwd": request.cwd, "call": request.call,
        "concerns": concerns.collect::<Vec<_>>(),
    })
}

/// `path` is `ID/once`, `ID/session` or `ID/deny`.
pub fn answer(store: &Store, path: &str) -> Result<Value, Refusal> {
    let (id, choice) = path.split_once('/').unwrap_or((path, ""));
    let choice: Choice = parse_name(choice).map_err(|why| Refusal(400, why))?;
    match requests::answer(store, id, choice, CHANNEL) {
        Ok(request) => Ok(json!({"id": request.id, "answer": choice.in_words()})),
        Err(AnswerError::Io(error)) => Err(error.into()),
        Err(error) => Err(Refusal(409, error.to_string())),
    }
}

/// A page of records, newest first. With `notable`, plain passes are left out.
pub fn records(store: &Store, query: &Query, notable: bool) -> Result<Value, Refusal> {
    let (mut filter, mut limit, mut after) = (Filter { notable, ..Filter::default() }, PAGE, None);
    for (name, value) in &query.0 {
        let list = || value.split(',').map(String::from);
        let number = || value.parse::<u64>().map_err(|_| "not a number".to_owned());
        let mut apply = || {
            match name.as_str() {
                "verdict" => filter.verdicts = list().map(|it| parse_name(&it)).collect::<Result<_, _>>()?,
                "outcome" => filter.outcomes = list().map(|it| parse_name(&it)).collect::<Result<_, _>>()?,
                "type" => filter.kinds.extend(list().map(|kind| kind.to_lowercase().replace('-', "_"))),
                "rule" => filter.rules.extend(list()),
                "seat" => filter.seats.extend(list()),
                "session" => filter.sessions.extend(list()),
                "host" => filter.hosts.extend(list()),
                "grep" => filter.text = Some(value.clone()),
                "since" => filter.period = Period { since: Some(parse_time(value)?), ..filter.period },
                "until" => filter.period = Period { until: Some(parse_end(value)?), ..filter.period },
                "before" => filter.before = Some(number()?),
                "after" => after = Some(number()?),
                "limit" => limit = number()?.clamp(1, MAX_PAGE as u64) as usize,
                _ => return Err("there is no such parameter".to_owned()),
            }
            Ok(())
        };
        apply().map_err(|why| Refusal(400, format!("{name}: {why}")))?;
    }
    let mut page = search::page(Snapshot::take(store)?, &filter, after.unwrap_or(0), limit + 1)?;
    let has_more = page.len() > limit;
    page.truncate(limit);
    let next = page.last().filter(|_| has_more).map(|record| record.seq);
    Ok(json!({"records": page.iter().map(described).collect::<Vec<_>>(), "next": next}))
}

fn described(record: &Record) -> Value {
    let mut value = json!(record);
    value["kind"] = describe::kind(record).into();
    value["subject"] = describe::subject(record).into();
    value["severity"] = json!(describe::severity(record));
    value
}
