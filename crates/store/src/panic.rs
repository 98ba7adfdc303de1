//! The panic window.
