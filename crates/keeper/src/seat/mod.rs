//! Seats: real hosts, each in its own directory and tmux session.
//!
//! The keeper [`tend`]s them once a second. Commands only change what is wished of a seat, under the same
//! lock, and [`list`] gives each one's state from the evidence.

mod context;
mod host;
mod signs;
mod status;
mod tmux;
mod turn;
mod wording;

use std::process::Command;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

pub use self::context::thresholds;
pub use self::status::{State, Status, list};
use self::tmux::Session;
use self::turn::Turn;
use crate::config;
use crate::moment::Moment;
use crate::state::{Seat, Seats, Wish};

const LOCK: &str = "seats";

/// One seat that fails does not hold up the others.
pub fn tend(at: &Moment) -> Result<()> {
    let known = at.instance.load::<Seats>()?.0;
    let removed = known
        .iter()
        .filter(|(name, seat)| seat.run.is_some() && !at.config.seats.contains_key(name.as_str()));
    let ended = removed.map(|(name, _)| {
        change(at, name, |session, seat| end(session, seat, "it was taken out of the config"))
    });
    let tended = at.config.seats.iter().map(|(name, config)| {
        let _lock = at.instance.lock(LOCK)?;
        Turn::new(at, name, config)?.take().with_context(|| format!("seat {name}"))
    });
    ended.chain(tended).collect::<Vec<_>>().into_iter().collect()
}

pub fn configured<'a>(at: &'a Moment, name: &str) -> Result<&'a config::Seat> {
    at.config.seats.get(name).with_context(|| {
        let names = || at.config.seats.keys().map(|name| &**name);
        let hint =
            policy::config::suggestion(name, names()).unwrap_or_else(|| match names().collect::<Vec<_>>() {
                names if names.is_empty() => {
                    format!("Add one with: {}", at.command("seat add NAME --folder DIR"))
                }
                names => format!("The seats are: {}", names.join(", ")),
            });
        format!("no seat is called `{name}`. {hint}")
    })
}

pub fn wish(at: &Moment, name: &str) -> Result<Wish> {
    configured(at, name)?;
    Ok(at.instance.load::<Seats>()?.0.get(name).map(|seat| seat.wish).unwrap_or_default())
}

/// Has the keeper start it at once, whatever its crashes. One that runs is left alone.
pub fn start(at: &Moment, name: &str) -> Result<()> {
    configured(at, name)?;
    change(at, name, |_, seat| clear_the_way(seat))
}

pub fn restart(at: &Moment, name: &str) -> Result<()> {
    configured(at, name)?;
    change(at, name, |session, seat| {
        end(session, seat, "the owner restarted you");
        clear_the_way(seat);
    })
}

/// Ends it now, whether or not the keeper runs. Its conversation is kept.
pub fn stop(at: &Moment, name: &str, wish: Wish) -> Result<()> {
    configured(at, name)?;
    change(at, name, |session, seat| {
        end(session, seat, "the owner stopped you");
        seat.wish = wish;
    })
}

/// The command that shows its terminal.
pub fn attach(at: &Moment, name: &str) -> Result<Command> {
    configured(at, name)?;
    let session = Session { instance: at.instance, seat: name };
    ensure!(session.pane().is_some(), "{name} is not running. See why with: {}", at.command("seat list"));
    Ok(session.attach())
}

fn clear_the_way(seat: &mut Seat) {
    (seat.wish, seat.crashes, seat.next_start, seat.obstacle) =
        (Wish::Run, Vec::new(), Timestamp::default(), None);
}

fn end(session: &Session, seat: &mut Seat, why: &str) {
    let run = seat.run.take();
    host::end(session, run.as_ref().map(|run| &run.process));
    if run.is_some() {
        (seat.ended, seat.capped_until) = (Some(why.into()), None);
    }
}

fn change(at: &Moment, name: &str, edit: impl FnOnce(&Session, &mut Seat)) -> Result<()> {
    let _lock = at.instance.lock(LOCK)?;
    let mut seats: Seats = at.instance.load()?;
    edit(&Session { instance: at.instance, seat: name }, seats.0.entry(name.into()).or_default());
    Ok(at.instance.save(&seats)?)
}
