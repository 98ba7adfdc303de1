//! The keeper's state.
