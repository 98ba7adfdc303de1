//! What outlives a call: [`jobs`], and the keeper with its seats, crons, watches and messages.
//!
//! The keeper is an optional [`daemon`]. Each second it reads its [`config`] and gives every part a
//! [`TickContext`]: the instance, the config and the time. [`seat`] keeps real hosts running in tmux,
//! [`cron`] fires what is due, and [`watch`] probes the machine. Their messages go through the [`outbox`],
//! to a seat or to the owner, and the owner's replies come in through the [`inbox`].
//!
//! Each part stores its state as a [`seats::Document`], and commands share only those files with the
//! daemon. So a keeper can be killed at any time, and the next one carries on.
//!
//! Jobs need no daemon: each has a supervisor process of its own. [`health`] gives `doctor` its checks.

mod command;
pub mod config;
pub mod cron;
pub mod daemon;
pub mod health;
pub mod inbox;
pub mod jobs;
mod model_error;
pub mod outbox;
mod process;
pub mod seat;
mod tick;
pub mod watch;

pub use tick::TickContext;
