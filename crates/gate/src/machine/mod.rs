//! The real World.
