//! The files that the gate and the keeper share, so that the gate needs nothing of the keeper's code.
//!
//! An [`Instance`] is one keeper, whether it runs or not, with its directory under `~/.shutgate/keeper/`. It
//! loads and saves [`Document`]s, the versioned JSON files in which each part of the keeper stores its state.
//!
//! The gate reads two things here: whether a keeper [`is_beating`], and the [`mismatched_accounts`]. Its
//! hook writes one: a [`SeatEvent`] for each thing that a seat's host does, which the keeper then drains.

mod accounts;
mod document;
mod events;
mod heartbeat;
mod instance;

pub use self::accounts::{MismatchedAccounts, mismatched_accounts};
pub use self::document::{Document, names_in, read, write};
pub use self::events::{SeatEvent, SeatEventKind};
pub use self::heartbeat::{STALE_AFTER, is_beating};
pub use self::instance::{DEFAULT_INSTANCE, INSTANCE_VARIABLE, Instance, check_name};
