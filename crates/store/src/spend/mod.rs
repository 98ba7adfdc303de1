//! Paid calls.
