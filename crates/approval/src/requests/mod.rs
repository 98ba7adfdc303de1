//! Calls that wait for a person, and their answers. This is the only place where the hook and a
//! channel (a terminal, a dialog, the dashboard) meet.
//!
//! A channel [`announce`]s itself, shows what is [`pending`] and passes on each [`answer`]. The hook
//! [`file`]s a [`Request`], and holds its call for as long as [`any_channel_is_up`]. A request outlives
//! the hold: approved later, it lets the same call through once.

mod channels;
mod grants;
mod queue;
mod request;
mod shared;
mod storage;

pub use channels::{Presence, announce, any_channel_is_up};
pub use grants::Grants;
pub use queue::{APPROVAL_LASTS, AnswerError, answer, end_hold, file, find, pending, take_late_approval};
pub use request::{Answer, Choice, Concern, Request};
pub use shared::{CallLock, SharedOutcome};
