//! What outlives a call: [`jobs`], and the keeper with its seats, crons, watches and outbox.
//!
//! The keeper is an optional [`daemon`]. Each second it reads its [`config`] and hands every part a
//! [`Moment`]: the instance, the config and the time. [`seat`] keeps real hosts running in tmux, [`cron`]
//! fires what is due, and [`watch`] probes the machine. Whatever any of them has to tell goes through the
//! [`outbox`], to a seat or to the owner.
//!
//! The parts share nothing but files under `seats`, and neither do commands and the daemon. So a
//! keeper can be killed at any moment, and the next one carries on.

mod command;
pub mod config;
pub mod cron;
pub mod daemon;
pub mod health;
pub mod jobs;
mod model_error;
mod moment;
pub mod outbox;
pub mod seat;
pub mod state;
pub mod watch;

pub use moment::Moment;
