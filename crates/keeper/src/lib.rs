//! What outlives a call: jobs, seats, crons, watches and the outbox.

pub mod jobs;
