//! The auditor's tools. None of them is in a tool call's path, and none can block one.
//!
//! A [`review`] reads a period's records and lists the incidents that a person should look at. A [`pack`] is
//! an archive of a period's evidence that any machine can verify. Neither involves a model.
//!
//! A [`challenge`] has a fresh agent, which can only read, try to refute one claim, and files its answer among
//! the [`reports`]. The [`truth`] ledger keeps the false claims that were caught.

pub mod challenge;
mod incident;
pub mod pack;
mod read_only;
pub mod reports;
mod retries;
pub mod review;
pub mod truth;
mod unrecorded;
