//! The installed binaries.
