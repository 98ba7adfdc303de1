//! The real [`World`](world::World): this machine, as one session sees it.
//!
//! Nothing is looked up until it is asked for, and every answer is kept, so a [`Machine`] is a
//! snapshot. To see what has changed since, make a new one.

mod answers;
mod disk;
mod places;
mod processes;
mod view;

pub use view::Machine;
