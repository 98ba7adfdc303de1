//! The primitives under every stored format.
//!
//! [`Store`] only knows where `~/.shutgate` is. Each feature's crate keeps its own format there, with its
//! own version, and creates what it needs readable by the owner alone. The few files that agents must
//! reach lie at [`Store::open_path`].
//!
//! [`files`] touches the disk, [`versioned`] reads and writes JSON with a version, [`tail`] reads a file
//! from its end, and [`text`] makes text fit to show. [`install`] is the note of what `setup` installed.

pub mod files;
pub mod hash;
pub mod install;
mod location;
pub mod tail;
pub mod text;
pub mod versioned;

pub use location::Store;
