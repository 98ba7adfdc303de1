//! What the daemon and the commands do to seats. Each change is made under one lock.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

use super::host::end_run;
use super::reconciler::Reconciler;
use super::stored::{DesiredState, SeatRecord, SeatRecords};
use super::tmux::Session;
use crate::tick::TickContext;

const LOCK: &str = "seats";

/// Reconciles every configured seat, and ends those that left the config. One that fails does not hold up
/// the others.
pub fn reconcile(tick: &TickContext) -> Result<()> {
    let known = tick.instance.load::<SeatRecords>()?.0;
    let removed = known
        .iter()
        .filter(|(name, seat)| seat.run.is_some() && !tick.config.seats.contains_key(name.as_str()));
    let ended = removed.map(|(name, _)| {
        change(tick, name, |session, seat| end_run(session, seat, "it was taken out of the config"))
    });
    let reconciled = tick.config.seats.iter().map(|(name, config)| {
        let _lock = tick.instance.lock(LOCK)?;
        Reconciler::new(tick, name, config)?.run().with_context(|| format!("seat {name}"))
    });
    ended.chain(reconciled).collect::<Vec<_>>().into_iter().collect()
}

pub fn desired_state(tick: &TickContext, name: &str) -> Result<DesiredState> {
    tick.seat_config(name)?;
    Ok(tick.instance.load::<SeatRecords>()?.0.get(name).map(|seat| seat.desired).unwrap_or_default())
}

/// Has the keeper start a seat at once, however often it has crashed. One that runs is left alone.
pub fn start(tick: &TickContext, name: &str) -> Result<()> {
    tick.seat_config(name)?;
    change(tick, name, |_, seat| reset_backoff(seat))
}

pub fn restart(tick: &TickContext, name: &str) -> Result<()> {
    tick.seat_config(name)?;
    change(tick, name, |session, seat| {
        end_run(session, seat, "the owner restarted you");
        reset_backoff(seat);
    })
}

/// Ends a seat's host now, whether or not the keeper runs. Its conversation is kept.
pub fn stop(tick: &TickContext, name: &str, desired: DesiredState) -> Result<()> {
    tick.seat_config(name)?;
    change(tick, name, |session, seat| {
        end_run(session, seat, "the owner stopped you");
        seat.desired = desired;
    })
}

/// Builds the command that attaches to a seat's terminal.
pub fn attach(tick: &TickContext, name: &str) -> Result<Command> {
    tick.seat_config(name)?;
    let session = Session { instance: tick.instance, seat: name };
    ensure!(
        session.pane().is_some(),
        "{name} is not running. See why with: {}",
        tick.instance.command_line("seat list")
    );
    Ok(session.attach())
}

fn reset_backoff(seat: &mut SeatRecord) {
    (seat.desired, seat.crashes, seat.next_start, seat.obstacle) =
        (DesiredState::Run, Vec::new(), Timestamp::default(), None);
}

fn change(tick: &TickContext, name: &str, edit: impl FnOnce(&Session, &mut SeatRecord)) -> Result<()> {
    let _lock = tick.instance.lock(LOCK)?;
    let mut seats: SeatRecords = tick.instance.load()?;
    edit(&Session { instance: tick.instance, seat: name }, seats.0.entry(name.into()).or_default());
    Ok(tick.instance.save(&seats)?)
}
