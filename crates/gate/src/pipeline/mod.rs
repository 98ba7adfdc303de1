//! The one way that a call goes: it is judged, saved and authorized if it needs to be, remembered and recorded.
//!
//! `run` takes a [`Call`] through the stages, each of which is a module. Any of them may end in a `Fault`,
//! which is a refusal. A panic window (`Bypass`) is the only way around them.

mod authorizing;
mod bypass;
mod call;
mod fault;
mod judging;
mod record;
mod run;
mod saving;
mod wording;

pub(crate) use bypass::Bypass;
pub use call::{Call, Prompt};
pub(crate) use fault::{CUT_SHORT, Fault, FaultKind};
pub use record::Recorded;
pub use run::answer;
pub(crate) use run::{answer_in, draft, unhooking, unjudged};
