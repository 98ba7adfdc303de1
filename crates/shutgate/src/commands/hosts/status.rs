//! `shutgate status`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use approval::{panic, requests};
use audit::Snapshot;
use audit::stats::Outcomes;
use jiff::ZonedDateTime;
use judge::Judge;
use machine::Machine;
use setup::Places;
use setup::doctor::{self, HostStatus};
use store::Store;
use store::text::{local_time, visible};

use crate::terminal::{BAD, GOOD, STRONG, WARNING, wrapped};

const REQUESTS_SHOWN: usize = 5;
const CALL_WIDTH: usize = 60;

pub fn run(store: &Store) -> Result<ExitCode> {
    let places = Places::here(store)?;
    let rows = [
        ("Mode", mode(store)),
        ("Hosts", Ok(hosts(&places))),
        ("Panic", Ok(panic_window(store))),
        ("Waiting", waiting(store)),
        ("Today", today(store)),
    ];
    let mut out = anstream::stdout().lock();
    for (title, text) in rows.into_iter().chain(keepers(store).map(|text| ("Keeper", Ok(text)))) {
        // This screen is looked at when something is wrong, so one fault does not hide the rest.
        let text = text.unwrap_or_else(|error| format!("{BAD}{}{BAD:#}", visible(&format!("{error:#}"))));
        writeln!(out, "{}", wrapped(&format!("{STRONG}{title:<9}{STRONG:#}"), &text))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn mode(store: &Store) -> Result<String> {
    let machine = Machine::new(store, None, &std::env::current_dir()?.to_string_lossy());
    let judge = Judge::load(store, &machine, machine.seat());
    let judge = judge.map_err(|fault| anyhow::anyhow!("every call is blocked: {}", fault.problem))?;
    Ok(format!("{} (seat {})", judge.settings().mode.name(), visible(machine.seat())))
}

fn hosts(places: &Places) -> String {
    let row = |(host, status): (hosts::Host, HostStatus)| {
        let state = match status {
            HostStatus::Live(time) => format!("{GOOD}live{GOOD:#}, last call {}", local_time(time)),
            HostStatus::Registered => format!("{WARNING}registered{WARNING:#}, no call yet"),
            HostStatus::NotRegistered => format!("{BAD}not guarded{BAD:#}: shutgate setup --host {host}"),
        };
        format!("{:<12} {state}", host.title())
    };
    let rows: Vec<_> = doctor::host_statuses(places).into_iter().map(row).collect();
    if rows.is_empty() { "none found".into() } else { rows.join("\n") }
}

fn panic_window(store: &Store) -> String {
    panic::window(store).or_else(panic::Window::from_variables).map_or("off".into(), |window| {
        format!(
            "{BAD}ON, every call passes{BAD:#} until {}: {}",
            local_time(window.until),
            visible(&window.reason)
        )
    })
}

/// Nothing on a machine that has none.
fn keepers(store: &Store) -> Option<String> {
    let row = |instance: &seats::Instance| {
        let tick = keeper::TickContext::now(instance, keeper::config::load_or_last_good(instance));
        let state = match keeper::daemon::down(instance, tick.now) {
            None => format!("{GOOD}up{GOOD:#}"),
            Some(_) => format!("{BAD}down{BAD:#}"),
        };
        let seats = keeper::seat::list(&tick).unwrap_or_default();
        let seats: String =
            seats.iter().map(|it| format!(", {} {}", it.name, store::text::name(it.state))).collect();
        format!("{:<12} {state}{seats}", instance.name())
    };
    keeper::health::instances(store).iter().map(row).reduce(|rows, row| rows + "\n" + &row)
}

fn waiting(store: &Store) -> Result<String> {
    let requests = requests::pending(store)?;
    if requests.is_empty() {
        return Ok("no request".into());
    }
    let mut text = format!("{WARNING}{}{WARNING:#} to answer with: shutgate approve", requests.len());
    for request in requests.iter().rev().take(REQUESTS_SHOWN) {
        let call = store::text::shorten(&redact::secrets(&request.call), CALL_WIDTH);
        text += &format!("\n{}  {}", visible(&request.id), visible(&call));
    }
    Ok(text)
}

fn today(store: &Store) -> Result<String> {
    let midnight = ZonedDateTime::now().start_of_day()?.timestamp();
    let mut outcomes = Outcomes::default();
    for line in Snapshot::take(store)?.since(midnight).forwards() {
        let record = line?.record().ok().filter(|record| record.time >= midnight && !record.is_probe());
        record.and_then(|record| record.outcome).into_iter().for_each(|outcome| outcomes.add(outcome));
    }
    Ok(if outcomes.total() == 0 { "no call".into() } else { outcomes.to_string() })
}
