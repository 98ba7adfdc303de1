//! Each host's dialect.
