//! The one way to reach the owner or a seat.
//!
//! [`send()`] and [`TickContext::alert`](crate::TickContext::alert) put a [`Message`] in a [`Queue`], which
//! is a directory. The [`courier`] takes the owner's messages to Telegram or a fallback, and each seat's are
//! typed into its terminal. [`offer_requests`] queues the calls that wait for approval.

mod alert;
pub(crate) mod approvals;
mod backoff;
pub mod courier;
pub(crate) mod fallback;
mod message;
mod queue;
mod send;
pub(crate) mod telegram;

pub use self::alert::Alert;
pub use self::approvals::offer_requests;
pub use self::backoff::Backoff;
pub use self::message::{Button, Message, Party, Progress};
pub use self::queue::Queue;
pub use self::send::{MAX_TEXT_SIZE, send};
