//! The ways in which a call gets past a no.
//!
//! A call that needs a person becomes one of the [`requests`], and [`asking`] holds it while some channel
//! can reach one. [`tokens`] let an agent release itself where the policy allows that. The [`factors`] are
//! the proof of a person that loosening takes, and the [`panic`](mod@panic) window opens the gate for a while.

pub mod asking;
pub mod factors;
pub mod panic;
pub mod requests;
pub mod tokens;
