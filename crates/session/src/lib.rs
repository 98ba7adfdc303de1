//! What a session has done: `sessions/<id>.jsonl`.
//!
//! The first line names the format and the session's project, and the later ones are its [`trail`]. Lines
//! are only ever appended, each in one write, so parallel hooks need no lock. What every call must know
//! besides is in small files of the same name, which share the first line's version.
//!
//! A file that cannot be read, or has a damaged line, is never taken for an empty one where that would let
//! more pass. The question then fails, and the machine reports its answer as unknown.

mod file;
mod secrets;
pub mod trail;

pub use file::{Session, prune};
pub use secrets::all_secrets;
