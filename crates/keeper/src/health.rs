//! What `doctor` says of the keepers. A machine that has none gets no line.

use jiff::Timestamp;
use seats::{DEFAULT_INSTANCE, Instance};
use setup::doctor::{Line, Status};
use store::Store;

use crate::moment::Moment;
use crate::outbox::courier;
use crate::state::Life;
use crate::{config, daemon, seat};

/// Those that have a config, or are installed or running.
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

pub fn examine(store: &Store) -> Vec<Line> {
    instances(store).iter().flat_map(examine_one).collect()
}

fn examine_one(instance: &Instance) -> Vec<Line> {
    let line = |check: &str, status, message: String, fix| Line {
        check: format!("keeper.{check}"),
        status,
        message,
        fix,
    };
    let command = |words| Some(daemon::aimed_at(instance, words));
    let is_wanted = daemon::service::is_installed(instance)
        && !instance.load::<Life>().unwrap_or_default().stopped_by_owner;
    let mut lines = vec![match daemon::down(instance, Timestamp::now()) {
        None => line("up", Status::Ok, format!("the keeper {} is up", instance.name()), None),
        Some(down) => line("up", if is_wanted { Status::Failure } else { Status::Warning }, down, None),
    }];
    let at = match config::load(instance) {
        Ok(config) => Moment::now(instance, config),
        Err(error) => {
            lines.push(line(
                "config",
                Status::Failure,
                format!("{error:#}"),
                Some("correct that line".into()),
            ));
            return lines;
        }
    };
    if at.config.telegram.is_none() && at.config.fallback.webhook.is_none() {
        let fix = format!("add [telegram] or a [fallback] webhook to {}", instance.config_path().display());
        lines.push(line(
            "owner",
            Status::Warning,
            "no alert can reach you away from this desktop".into(),
            Some(fix),
        ));
    }
    if let Ok((count, Some(problem))) = courier::backlog(instance) {
        let waiting =
            format!("{} cannot be delivered: {problem}", store::text::count(count as u64, "message"));
        let fix = format!("check [telegram] and [fallback] in {}", instance.config_path().display());
        lines.push(line("outbox", Status::Warning, waiting, Some(fix)));
    }
    for status in seat::list(&at).unwrap_or_default() {
        if status.state == seat::State::Dark {
            lines.push(line(
                "seat",
                Status::Warning,
                format!("{} is {}", status.name, status.in_words()),
                command("seat list"),
            ));
        }
        let steps: Vec<_> = seat::thresholds(&at, &status.name)
            .unwrap_or_default()
            .iter()
            .map(|(at, what)| format!("{what} at {at}%"))
            .collect();
        lines.push(line(
            "context",
            Status::Ok,
            format!("{}: first {}", status.name, steps.join(", then ")),
            None,
        ));
    }
    lines
}
