//! Pass tokens.
