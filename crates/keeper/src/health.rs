//! What `doctor` says of the keepers. A machine that has none gets no line.

use jiff::Timestamp;
use seats::{DEFAULT_INSTANCE, Instance};
use setup::doctor::{CheckResult, CheckStatus};
use store::Store;

use crate::daemon::stored::DaemonRecord;
use crate::outbox::courier;
use crate::tick::TickContext;
use crate::{config, daemon, seat};

/// Lists the instances that have a config, or are installed or running.
pub fn instances(store: &Store) -> Vec<Instance> {
    let mut all = Instance::all(store).unwrap_or_default();
    if all.iter().all(|instance| instance.name() != DEFAULT_INSTANCE) {
        all.extend(Instance::new(store, DEFAULT_INSTANCE));
    }
    all.retain(|it| {
        it.config_path().exists() || daemon::service::is_installed(it) || daemon::process(it).is_some()
    });
    all
}

pub fn examine(store: &Store) -> Vec<CheckResult> {
    instances(store).iter().flat_map(examine_one).collect()
}

fn examine_one(instance: &Instance) -> Vec<CheckResult> {
    let line = |check: &str, status, message: String, fix| CheckResult {
        check: format!("keeper.{check}"),
        status,
        message,
        fix,
    };
    let command = |words| Some(instance.command_line(words));
    let is_wanted = daemon::service::is_installed(instance)
        && !instance.load::<DaemonRecord>().unwrap_or_default().stopped_by_owner;
    let mut lines = vec![match daemon::down(instance, Timestamp::now()) {
        None => line("up", CheckStatus::Ok, format!("the keeper {} is up", instance.name()), None),
        Some(down) => {
            line("up", if is_wanted { CheckStatus::Failure } else { CheckStatus::Warning }, down, None)
        }
    }];
    let tick = match config::load(instance) {
        Ok(config) => TickContext::now(instance, config),
        Err(error) => {
            lines.push(line(
                "config",
                CheckStatus::Failure,
                format!("{error:#}"),
                Some("correct that line".into()),
            ));
            return lines;
        }
    };
    if tick.config.telegram.is_none() && tick.config.fallback.webhook.is_none() {
        let fix = format!("add [telegram] or a [fallback] webhook to {}", instance.config_path().display());
        lines.push(line(
            "owner",
            CheckStatus::Warning,
            "no alert can reach you away from this desktop".into(),
            Some(fix),
        ));
    }
    if let Ok((count, Some(problem))) = courier::backlog(instance) {
        let waiting =
            format!("{} cannot be delivered: {problem}", store::text::count(count as u64, "message"));
        let fix = format!("check [telegram] and [fallback] in {}", instance.config_path().display());
        lines.push(line("outbox", CheckStatus::Warning, waiting, Some(fix)));
    }
    for status in seat::list(&tick).unwrap_or_default() {
        if status.state == seat::SeatState::Unresponsive {
            lines.push(line(
                "seat",
                CheckStatus::Warning,
                format!("{} is {}", status.name, status.in_words()),
                command("seat list"),
            ));
        }
        let steps: Vec<_> = seat::thresholds(&tick, &status.name)
            .unwrap_or_default()
            .iter()
            .map(|(percent, what)| format!("{what} at {percent}%"))
            .collect();
        lines.push(line(
            "context",
            CheckStatus::Ok,
            format!("{}: first {}", status.name, steps.join(", then ")),
            None,
        ));
    }
    lines
}
