//! Seats: real hosts, each in its own directory and tmux session.
//!
//! Commands change a seat's [`DesiredState`], and once a second the keeper [`reconcile`]s each seat with it.
//! What a seat is doing is known only from its process and its hooks' events, and [`list`] derives each
//! [`SeatState`] from those.

mod context;
mod control;
mod events;
mod host;
mod lifecycle;
mod prompts;
mod reconciler;
mod status;
pub(crate) mod stored;
mod tmux;
mod typing;

pub use self::context::thresholds;
pub use self::control::{attach, desired_state, reconcile, restart, start, stop};
pub use self::status::{SeatState, SeatStatus, list};
pub use self::stored::DesiredState;
