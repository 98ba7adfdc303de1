//! Commands that outlive the agent that started them.
//!
//! A [`plan`] says what to run. [`launch`] stores it as a job's [`record`] and hands it to a [`supervisor`],
//! a process that runs the command or the steps and records how they end. From the record and the process
//! table comes a [`JobState`], which decides what [`stop`], [`resume`] and [`wait`] do. [`group`] runs and
//! ends whole process groups, for jobs and for `within`.

mod control;
pub mod group;
mod journal;
pub mod launch;
mod log;
mod log_limit;
pub mod plan;
mod poller;
pub mod record;
pub mod resume;
mod state;
mod steps;
pub mod supervisor;

pub use self::control::{find, stop, with_state};
pub use self::group::GRACE;
pub use self::log::{WaitOutcome, tail, wait};
pub use self::state::JobState;
