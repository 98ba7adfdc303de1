//! The state of one call's analysis, and the operations that programs and code are described in.
//!
//! An [`Analyzer`] (in `state`) is made of small parts that know nothing of each other:
//!
//! - `report` collects the effects, and knows what to charge the next one to;
//! - `overlay` holds what the call has done to the disk so far, and `disk` reads the world through it;
//! - `origin` remembers where each piece of unknown text came from, which is how a secret is followed;
//! - `conditions` knows which earlier commands must have succeeded;
//! - `program_state` holds what git and container tools remember between commands.
//!
//! The other modules are its operations. Each takes [values](model::value), resolves them from the
//! working directory, and reports effects.

mod conditions;
mod disk;
mod files;
mod find;
mod glob;
mod leaks;
mod lists;
mod origin;
mod overlay;
mod paths;
mod processes;
pub mod program_state;
mod readings;
mod report;
mod runner;
mod scripts;
pub mod search;
mod state;

pub use leaks::{host_of, is_loopback, split_url};
pub use origin::Origin;
pub use report::RemoteContext;
pub use scripts::Script;
pub use state::{Analyzer, Call};
pub use world::Follow;
