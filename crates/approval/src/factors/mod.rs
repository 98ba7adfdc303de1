//! Proof of a person: a password or an authenticator app.
//!
//! A [`Factor`] is stored with its recovery codes as an [`Enrolment`]. [`prove`] asks for it, counts wrong
//! answers and locks out a guesser. Nothing here touches a terminal: the caller passes a way to ask.

mod enrolment;
mod factor;
mod proof;
mod tries;

pub use enrolment::{Enrolment, FILE, HOW_TO_ENROL, enrol};
pub use factor::{Factor, NewFactor, TotpSecret};
pub use proof::{Leeway, Refused, prove, record_refusal};
